// Adds up a record for each label in one channel of one frame. The file before this one says what a pixel
// adds. All of it is maxima and sums of integers, so the order of the atomics cannot matter.
//
// A work-item walks down a column, and keeps one record while the label stays the same. From there a record
// goes to a small table of the group's, and at last into a hash table. A slot has the record's key, its
// MAXIMA words, and two words for each of its SUMS.

#define SLOT_WORDS (1 + MAXIMA + 2 * SUMS)
#define NEARBY_BITS 6
#define NEARBY_SLOTS (1 << NEARBY_BITS)
#define MOST_PROBES 64
#define ROWS_AT_ONCE (SWEEP == 1 ? 4 : 1)

// For a slot in either kind of memory.
#define INCLUDE_IN(slot, record)                                                              \
  FOR_EACH (n, MAXIMA) {                                                                      \
    if ((record)->maxima[n] > (slot)[1 + n]) atomic_max((slot) + 1 + n, (record)->maxima[n]); \
  }                                                                                           \
  FOR_EACH (n, SUMS) {                                                                        \
    const uint low = (uint)(record)->sums[n];                                                 \
    const bool carries = low != 0 && atomic_add((slot) + 1 + MAXIMA + 2 * n, low) > ~low;     \
    const uint high = (uint)((record)->sums[n] >> 32) + (carries ? 1 : 0);                    \
    if (high != 0) atomic_add((slot) + 2 + MAXIMA + 2 * n, high);                             \
  }

// Keys that count up from 1 keep their order in the table.
FUNCTION void include_in_table(__global uint* table, int slot_bits, uint key, const Record* record,
                               __global uint* trouble) {
  const uint first = key + (key >> slot_bits) * 0x9e3779b1U;
  NO_UNROLL
  for (uint probe = 0; probe < MOST_PROBES && read_anew(trouble) == 0; probe++) {
    __global uint* slot =
        table + (ulong)((first + probe * (probe + 1) / 2) & ((1U << slot_bits) - 1)) * SLOT_WORDS;
    uint found = read_anew(slot);
    if (found == 0) found = atomic_cmpxchg(slot, 0U, key);
    if (found != 0 && found != key) continue;
    INCLUDE_IN(slot, record)
    return;
  }
  trouble[2] = 1;  // The table is full.
  give_up(trouble);
}

FUNCTION void hand_on(__local uint* nearby, __global uint* table, int slot_bits, uint key,
                      const Record* record, __global uint* trouble) {
  if (key == 0) return;
  __local uint* slot = nearby + (key * 0x9e3779b1U >> (32 - NEARBY_BITS)) * SLOT_WORDS;
  const uint found = atomic_cmpxchg(slot, 0U, key);
  if (found == 0 || found == key) {
    INCLUDE_IN(slot, record)
  } else {
    include_in_table(table, slot_bits, key, record, trouble);
  }
}

KERNEL tally_labels(Grid grid, Sides sides, Input label_data, Channel given_labels, Input value_data,
                    Channel given_values, const __global SumRule* restrict rules, uint rule_count,
                    __global uint* table, int slot_bits, __global uint* trouble) {
  const Item item = item_in(grid);
  const Channel labels = channel_at(0, given_labels), values = channel_at(1, given_values);
  SHARED uint nearby[NEARBY_SLOTS * SLOT_WORDS];
  NO_UNROLL
  for (int k = item.index; k < NEARBY_SLOTS * SLOT_WORDS; k += GROUP) nearby[k] = 0;
  wait_for_group();

  Record record = {{0}, {0}};
  SumRule rule = {0};
  ulong last_bits = 0;
  uint key = 0;
  FOR_EACH_COLUMN_OF_ITEM (x, item, sides) {
    NO_UNROLL
    for (int top = item.top; top < min(item.top + ROWS, sides.height); top += ROWS_AT_ONCE) {
      // Several rows are asked for before the first is needed.
      ulong label_bits[ROWS_AT_ONCE], value_bits[ROWS_AT_ONCE];
      FOR_EACH (r, ROWS_AT_ONCE) {
        label_bits[r] = top + r < sides.height ? bits_at(label_data, &labels, item, x, top + r) : 0;
        value_bits[r] = top + r < sides.height ? bits_at(value_data, &values, item, x, top + r) : 0;
      }
      FOR_EACH (r, ROWS_AT_ONCE) {
        if (!is_set(label_bits[r], &labels.format)) continue;
        if (label_bits[r] != last_bits) {
          hand_on(nearby, table, slot_bits, key, &record, trouble);
          const Record empty = {{0}, {0}};
          const ulong label = label_of(last_bits = label_bits[r], &labels.format);
          if (label == NO_LABEL) give_up(trouble);
          record = empty;
          key = key_for((uint)label, rules, rule_count, &rule);
        }
        add_pixel(&record, &rule, sides, x, top + r, item.z, value_bits[r], &values.format);
      }
    }
  }
  hand_on(nearby, table, slot_bits, key, &record, trouble);

  wait_for_group();
  NO_UNROLL
  for (int k = item.index; k < NEARBY_SLOTS; k += GROUP) {
    const __local uint* slot = nearby + k * SLOT_WORDS;
    FOR_EACH (n, MAXIMA) record.maxima[n] = slot[1 + n];
    FOR_EACH (n, SUMS) record.sums[n] = (ulong)slot[2 + MAXIMA + 2 * n] << 32 | slot[1 + MAXIMA + 2 * n];
    if (slot[0] != 0) include_in_table(table, slot_bits, slot[0], &record, trouble);
  }
  give_up_if_loops_were_cut(trouble);
}
