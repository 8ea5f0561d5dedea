// The whole library, except the opt-in <clfilter/opencl.hpp> and <clfilter/cuda.hpp>.
#pragma once

#include <clfilter/array.hpp>
#include <clfilter/axes.hpp>
#include <clfilter/border.hpp>
#include <clfilter/bundle.hpp>
#include <clfilter/context.hpp>
#include <clfilter/error.hpp>
#include <clfilter/files.hpp>
#include <clfilter/filter_file.hpp>
#include <clfilter/image.hpp>
#include <clfilter/kernel.hpp>
#include <clfilter/missing.hpp>
#include <clfilter/operations.hpp>
#include <clfilter/pipeline.hpp>
#include <clfilter/recipe.hpp>
#include <clfilter/tune.hpp>
