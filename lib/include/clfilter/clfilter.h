/* clfilter for C, and for languages that call C. docs/c.md has an example.
 *
 * A function that can fail gives a status, and clfilter_last_message() then says why. Threads may share a
 * context and a pipeline. Texts and file names are UTF-8. */
#ifndef CLFILTER_H
#define CLFILTER_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clfilter_status {
  CLFILTER_OK = 0,
  CLFILTER_INVALID_ARGUMENT = 1,
  CLFILTER_FILE_ERROR = 2,
  CLFILTER_DEVICE_ERROR = 3,
  CLFILTER_UNSUPPORTED = 4, /* The device lacks something that the job needs. */
  CLFILTER_OUT_OF_MEMORY = 5,
  CLFILTER_OTHER_ERROR = 6
} clfilter_status;

/* The types of samples. */
enum {
  CLFILTER_DEFAULT_TYPE = -1, /* For a file's result: what the command writes without --type. */
  CLFILTER_U8 = 0,
  CLFILTER_U16 = 1,
  CLFILTER_F32 = 2,
  CLFILTER_F64 = 3,
  CLFILTER_I8 = 4,
  CLFILTER_I16 = 5,
  CLFILTER_U32 = 6,
  CLFILTER_I32 = 7,
  CLFILTER_F16 = 8,
  CLFILTER_BOOL = 9, /* A byte that is 0 or 1. */
  CLFILTER_BF16 = 10
};

typedef struct clfilter_context clfilter_context;
typedef struct clfilter_pipeline clfilter_pipeline;

/* Samples in the caller's memory. */
typedef struct clfilter_array {
  void* data;   /* The sample at which all indices are 0. */
  int type;     /* CLFILTER_U8 and so on. */
  int alpha;    /* Not 0 if the last channel is opacity. */
  char axes[8]; /* One of X, Y, Z, C and T for each of up to five axes, as in "YXC". */
  size_t sizes[5];
  ptrdiff_t strides[5]; /* In bytes. They may be negative. If all are 0, the array has no gaps. */
} clfilter_array;

/* Is called with what does not stop the work. Calls may come from any thread. */
typedef void (*clfilter_warning_handler)(const char* message, void* user);

const char* clfilter_version(void);
/* Why this thread's last call failed. It is empty after one that did not, and is valid until the next. */
const char* clfilter_last_message(void);

/* `device` is as the command's --device, or null for the default. `warn` may be null. */
clfilter_status clfilter_open_context(const char* device, clfilter_warning_handler warn, void* user,
                                      clfilter_context** context);
/* `recipe` has steps as the command writes them, as in "--median 3 --gaussian 1.5". */
clfilter_status clfilter_make_pipeline(const char* recipe, clfilter_pipeline** pipeline);
/* Both take null too. */
void clfilter_close_context(clfilter_context* context);
void clfilter_free_pipeline(clfilter_pipeline* pipeline);

/* Describes an array without gaps for the result, in all but `data`, and gives the bytes that it takes. */
clfilter_status clfilter_describe_result(const clfilter_pipeline* pipeline, const clfilter_array* in,
                                         clfilter_array* out, size_t* bytes);
/* `out` has the result's axes and sizes, and any type. It may be `in` itself. */
clfilter_status clfilter_run(const clfilter_context* context, const clfilter_pipeline* pipeline,
                             const clfilter_array* in, const clfilter_array* out);
/* As the command does it: in little memory, and with the metadata kept. */
clfilter_status clfilter_run_file(const clfilter_context* context, const clfilter_pipeline* pipeline,
                                  const char* in, const char* out, int type);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
