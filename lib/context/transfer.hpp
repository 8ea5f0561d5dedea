// Images between host and device.
#pragma once

#include "context/session.hpp"

namespace clfilter::detail {

/// A new plane with the image's pixels.
Plane upload(Session& session, ConstView image);
/// `plane` is one of the library's, or a strip of one: what lies between its rows is overwritten.
void upload(Session& session, ConstView image, const Plane& plane);
void download(Session& session, const Plane& plane, View out);

/// The image's own memory as a plane, for a device that takes host memory. It must outlive the session's
/// work. Gives nothing if its layout does not allow that.
std::optional<Plane> share(Session& session, ConstView image, bool writable);
/// Waits until the host sees what was written to a shared plane.
void publish(Session& session, const Plane& shared);

}  // namespace clfilter::detail
