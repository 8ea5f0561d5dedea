// The functions of clfilter.h.

#include <clfilter/clfilter.h>

#include <clfilter/clfilter.hpp>

#include <algorithm>
#include <cstdio>

#include "platform/text.hpp"

// NOLINTBEGIN(readability-identifier-naming): C's names.
struct clfilter_context {
  clfilter::Context context;
  std::function<void(const std::string&)> warn;
};
struct clfilter_pipeline {
  clfilter::Pipeline pipeline;
};
// NOLINTEND(readability-identifier-naming)

namespace clfilter::detail {
namespace {

static_assert(sample_types.size() == CLFILTER_BF16 + 1 && sample_types[CLFILTER_I32].type == SampleType::i32);

/// It has a fixed size, so that noting a message cannot throw.
std::array<char, 2048>& last_c_message() {
  thread_local std::array<char, 2048> message{};
  return message;
}

template <class Action>
clfilter_status status_of(const Action& action) noexcept {
  const auto noting = [](clfilter_status status, const char* message) {
    std::snprintf(last_c_message().data(), last_c_message().size(), "%s", message);
    return status;
  };
  try {
    action();
    return noting(CLFILTER_OK, "");
  } catch (const InvalidArgument& error) {
    return noting(CLFILTER_INVALID_ARGUMENT, error.what());
  } catch (const FileError& error) {
    return noting(CLFILTER_FILE_ERROR, error.what());
  } catch (const Unsupported& error) {
    return noting(CLFILTER_UNSUPPORTED, error.what());
  } catch (const OutOfMemory& error) {
    return noting(CLFILTER_OUT_OF_MEMORY, error.what());
  } catch (const DeviceError& error) {
    return noting(CLFILTER_DEVICE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return noting(CLFILTER_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return noting(CLFILTER_OTHER_ERROR, error.what());
  } catch (...) {
    return noting(CLFILTER_OTHER_ERROR, "an unknown error");
  }
}

template <class Pointee>
Pointee* not_null(Pointee* pointer, std::string_view name) {
  if (pointer == nullptr) throw InvalidArgument(cat(name, " is a null pointer"));
  return pointer;
}

/// Strides that count samples, or that belong to other sizes, make samples overlap or lie askew.
void require_sound_strides(ArrayLayout layout, std::string_view name, bool may_repeat) {
  const auto length = [](const ArrayLayout::Axis& axis) {
    return axis.stride < 0 ? 0 - static_cast<std::size_t>(axis.stride)
                           : static_cast<std::size_t>(axis.stride);
  };
  std::ranges::sort(layout.axes, {}, length);
  std::size_t spanned = size_of(layout.type);
  for (const ArrayLayout::Axis& axis : layout.axes) {
    if (axis.size == 1 || (axis.stride == 0 && may_repeat)) continue;
    const std::string stride = cat("the stride of ", name, " along ", std::string(1, axis.name), " is ",
                                   axis.stride, " bytes, which ");
    if (length(axis) < spanned)
      throw InvalidArgument(cat(stride, "makes samples overlap; it must be at least ", spanned));
    if (length(axis) % size_of(layout.type) != 0)
      throw InvalidArgument(cat(stride, "is no whole number of samples"));
    if (length(axis) > (PTRDIFF_MAX - spanned) / (axis.size - 1))
      throw InvalidArgument(cat(stride, "reaches beyond all memory"));
    spanned += length(axis) * (axis.size - 1);
  }
}

SampleType type_of_c(int type, std::string_view name) {
  if (type < 0 || type > CLFILTER_BF16)
    throw InvalidArgument(
        cat("the type of ", name, " is ", type, ", which is none of CLFILTER_U8 and so on"));
  return sample_types.at(type).type;
}

ArrayLayout layout_of_c_array(const clfilter_array* given, std::string_view name) {
  const clfilter_array& array = *not_null(given, name);
  const SampleType type = type_of_c(array.type, name);
  const std::string letters(std::begin(array.axes), std::ranges::find(array.axes, '\0'));
  if (letters.empty() || letters.size() > std::size(array.sizes))
    throw InvalidArgument(cat(name, " has one to five letters for its axes, as in \"YXC\""));
  const std::vector<std::size_t> sizes(std::begin(array.sizes), std::begin(array.sizes) + letters.size());
  std::size_t room = PTRDIFF_MAX / sizeof(double);
  for (const std::size_t size : sizes) room = size == 0 ? 0 : room / size;
  if (room == 0) throw InvalidArgument(cat("a size of ", name, " is 0, or too large"));
  ArrayLayout layout = ArrayLayout::contiguous(type, sizes, axes_for(sizes, letters));
  layout.alpha = array.alpha != 0;
  const std::span strides = std::span(array.strides).first(letters.size());
  if (std::ranges::count(strides, 0) == std::ssize(strides)) return layout;
  for (std::size_t k = 0; k < strides.size(); ++k) layout.axes[k].stride = strides[k];
  require_sound_strides(layout, name, name == "in");
  return layout;
}

Array array_of_c(const clfilter_array* array, std::string_view name) {
  const ArrayLayout layout = layout_of_c_array(array, name);
  void* data = not_null(array->data, cat("the data of ", name));
  if (reinterpret_cast<std::uintptr_t>(data) % size_of(layout.type) != 0)
    throw InvalidArgument(cat("the data of ", name, " is not aligned for ", to_string(layout.type)));
  return {data, layout};
}

std::filesystem::path path_of_c(const char* text, std::string_view name) {
  const std::string_view bytes = not_null(text, name);
  if (bytes.empty()) throw InvalidArgument(cat(name, " is an empty name"));
  return as_path(bytes);
}

void run_with_tables(const clfilter_context& context, const char* file,
                     const std::function<void(const RunOptions&)>& run) {
  std::vector<DataTable> tables;
  run({.warn = context.warn, .tables = &tables});
  write_tables(std::move(tables), file);
}

/// No image is written under this extension, so that no table can replace one.
void require_tables_to_be_csv(std::span<const NamedStep> steps) {
  for (const NamedStep& step : steps) {
    const auto table = step.settings.find("table");
    const auto* name = table != step.settings.end() ? std::get_if<std::string>(&table->second) : nullptr;
    if (name != nullptr && !lower_case(*name).ends_with(".csv"))
      throw InvalidArgument(cat("the name of a table ends in .csv, unlike ", in_quotes(*name)));
  }
}

}  // namespace
}  // namespace clfilter::detail

const char* clfilter_version() { return CLFILTER_VERSION; }
const char* clfilter_last_message() { return clfilter::detail::last_c_message().data(); }

clfilter_status clfilter_open_context(const char* device, clfilter_warning_handler warn, void* user,
                                      clfilter_context** context) {
  using namespace clfilter::detail;
  return status_of([&] {
    *not_null(context, "context") = nullptr;
    const auto tell = [warn, user](const std::string& message) {
      if (warn != nullptr) warn(message.c_str(), user);
    };
    *context = new clfilter_context{
        clfilter::Context({.device = device != nullptr ? device : "", .warn = tell}), tell};
  });
}

clfilter_status clfilter_make_pipeline(const char* recipe, clfilter_pipeline** pipeline) {
  using namespace clfilter;
  return detail::status_of([&] {
    *detail::not_null(pipeline, "pipeline") = nullptr;
    const std::vector<NamedStep> steps = steps_of(parse_recipe(detail::not_null(recipe, "recipe")));
    detail::require_tables_to_be_csv(steps);
    *pipeline = new clfilter_pipeline{pipeline_of(steps)};
  });
}

void clfilter_close_context(clfilter_context* context) { delete context; }
void clfilter_free_pipeline(clfilter_pipeline* pipeline) { delete pipeline; }

clfilter_status clfilter_describe_result(const clfilter_pipeline* pipeline, const clfilter_array* in,
                                         clfilter_array* out, size_t* bytes) {
  using namespace clfilter::detail;
  return status_of([&] {
    const clfilter::ArrayLayout given = layout_of_c_array(in, "in");
    const clfilter::Shape shape = not_null(pipeline, "pipeline")->pipeline.output_shape(given.shape());
    *not_null(bytes, "bytes") = shape.bytes();
    *not_null(out, "out") = {nullptr, static_cast<int>(shape.type), shape.alpha ? 1 : 0, {}, {}, {}};
    const clfilter::ArrayLayout result = given.for_result(shape);
    for (std::size_t k = 0; k < result.axes.size(); ++k) {
      out->axes[k] = result.axes[k].name;
      out->sizes[k] = result.axes[k].size;
    }
  });
}

clfilter_status clfilter_run(const clfilter_context* context, const clfilter_pipeline* pipeline,
                             const clfilter_array* in, const clfilter_array* out) {
  using namespace clfilter::detail;
  return status_of([&] {
    run_with_tables(*not_null(context, "context"), "", [&](const clfilter::RunOptions& options) {
      const clfilter::Array source = array_of_c(in, "in");
      not_null(pipeline, "pipeline")
          ->pipeline.run_array(context->context, source, array_of_c(out, "out"), options);
    });
  });
}

clfilter_status clfilter_run_file(const clfilter_context* context, const clfilter_pipeline* pipeline,
                                  const char* in, const char* out, int type) {
  using namespace clfilter::detail;
  return status_of([&] {
    run_with_tables(*not_null(context, "context"), in, [&](clfilter::RunOptions options) {
      if (type != CLFILTER_DEFAULT_TYPE) options.type = type_of_c(type, "out");
      const std::filesystem::path source = path_of_c(in, "in");
      filter_file(context->context, not_null(pipeline, "pipeline")->pipeline, source, path_of_c(out, "out"),
                  {.writing = {.warn = context->warn}}, options);
    });
  });
}
