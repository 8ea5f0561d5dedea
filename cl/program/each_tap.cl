// For our own filters, which the references compile too: a loop over the pixels of the window.

#define FOR_EACH_TAP(w, dx, dy, dz)                                                        \
  for (int dz = -centre_along(w, 2); dz < size_along(w, 2) - centre_along(w, 2); dz++)     \
    for (int dy = -centre_along(w, 1); dy < size_along(w, 1) - centre_along(w, 1); dy++)   \
      for (int dx = -centre_along(w, 0); dx < size_along(w, 0) - centre_along(w, 0); dx++) \
        if (in_window3(w, dx, dy, dz))
