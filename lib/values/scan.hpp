// How the affines of a scan follow its voxels.
#pragma once

#include <clfilter/metadata.hpp>

#include "values/pixel_map.hpp"

namespace clfilter::detail {

/// The millimetres from a voxel to the next along an axis.
double step_of(const Scan::Affine& affine, std::size_t axis);
/// For an image whose voxels lie at `to_source` in the scan.
Scan scan_under(Scan scan, const PixelMap& to_source);
/// Gives the voxels these sizes in millimetres, but for those that are 0. The first voxel stays where it is.
void resize_voxels(Scan& scan, const PixelMap::Point& sizes);
/// Whether two affines put the voxels of an image of this size in the same places, within a hundredth of one.
bool agree(const Scan::Affine& first, const Scan::Affine& second, const PixelMap::Point& size);

}  // namespace clfilter::detail
