/* hushgrid's batch operations. docs/c.md is the guide.
 *
 * A pointer must be NULL or valid for what it names. A NULL where a value is needed gives
 * HUSHGRID_INVALID. Threads may share any object, so long as none uses it while it is freed. */

#ifndef HUSHGRID_H
#define HUSHGRID_H

/* Generated from crates/capi/src. HUSHGRID_WRITE_HEADER=1 cargo test -p hushgrid-capi renews it. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One request's status and outputs.
typedef struct hushgrid_answer hushgrid_answer;

// Threads, kernels and tables. Make one, and share it.
typedef struct hushgrid_engine hushgrid_engine;

// An operation with its curve and options.
typedef struct hushgrid_operation hushgrid_operation;

// Points that were validated once, and stay on the device that uses them.
typedef struct hushgrid_points hushgrid_points;

// Gathers single requests from any threads into batches.
typedef struct hushgrid_queue hushgrid_queue;

// A batch's statuses and output columns. Secret ones are wiped when it is freed.
typedef struct hushgrid_results hushgrid_results;

// How a call ended. Each row has a status of its own besides.
typedef int32_t hushgrid_code;

// A column of byte cells, which it does not own.
typedef struct hushgrid_column {
  // The cells, end to end.
  const uint8_t *data;
  // How many there are.
  size_t rows;
  // The length of each, unless there are offsets.
  size_t width;
  // NULL, or rows + 1 offsets into `data`: cell i runs from `offsets[i]` to `offsets[i + 1]`.
  const uint64_t *offsets;
  // Whether the `width` bytes at `data` are the cell of every row. If so, `rows` is not read.
  bool repeated;
} hushgrid_column;

// Bytes, which it does not own.
typedef struct hushgrid_cell {
  // Where they start.
  const uint8_t *data;
  // How many there are.
  size_t length;
} hushgrid_cell;

// Is given an answer that lasts until it returns, or NULL if `code` says that the batch failed.
typedef void (*hushgrid_callback)(void *context,
                                  hushgrid_code code,
                                  const struct hushgrid_answer *answer);

// The call ran. It says nothing of whether a row is valid.
#define HUSHGRID_OK 0

// A bad argument or setting.
#define HUSHGRID_INVALID 2

// The device or the system failed.
#define HUSHGRID_DEVICE 3

// The queue is at its capacity.
#define HUSHGRID_FULL 4

// A fault in hushgrid itself.
#define HUSHGRID_INTERNAL 5

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes an engine. `device` is "auto", "cpu", "cuda" or "cuda:N"; 0 threads means one a core.
hushgrid_code hushgrid_engine_new(const char *device,
                                  size_t threads,
                                  struct hushgrid_engine **engine);

// Frees an engine. Queues that were made with it go on working.
void hushgrid_engine_free(struct hushgrid_engine *engine);

// Makes an operation, such as "verify", from `count` settings, such as "curve=p256".
// docs/operations.md lists them.
hushgrid_code hushgrid_operation_new(const char *name,
                                     const char *const *settings,
                                     size_t count,
                                     struct hushgrid_operation **operation);

// Validates a column of points, on the curve that `count` settings name. A bad point fails the
// call, and the error names its row.
hushgrid_code hushgrid_points_new(const struct hushgrid_engine *engine,
                                  const char *const *settings,
                                  size_t count,
                                  const struct hushgrid_column *cells,
                                  struct hushgrid_points **points);

// Frees points. Operations that were made with them go on working.
void hushgrid_points_free(struct hushgrid_points *points);

// Makes "msm" or "verify" on validated points, which give the curve. The first then takes only
// `scalar`, and the second takes `signers` in place of `public`.
hushgrid_code hushgrid_operation_with_points(const char *name,
                                             const struct hushgrid_points *points,
                                             const char *const *settings,
                                             size_t count,
                                             struct hushgrid_operation **operation);

// Frees an operation. Queues that were made with it go on working.
void hushgrid_operation_free(struct hushgrid_operation *operation);

// Runs an operation on `count` columns. Then read each row's status: a bad row fails no call.
hushgrid_code hushgrid_run(const struct hushgrid_engine *engine,
                           const struct hushgrid_operation *operation,
                           const struct hushgrid_column *inputs,
                           size_t count,
                           struct hushgrid_results **results);

// The number of rows.
size_t hushgrid_results_rows(const struct hushgrid_results *results);

// A byte for each row: 0 if it succeeded, or its signature is valid.
const uint8_t *hushgrid_results_status(const struct hushgrid_results *results);

// NULL, or what to know before trusting the results. It lasts as long as they do.
const char *hushgrid_results_warning(const struct hushgrid_results *results);

// Points `column` at an output, which lasts as long as the results. A failed row's cell is zeros,
// or empty. DER signatures, and points among which is infinity, come with offsets.
hushgrid_code hushgrid_results_column(const struct hushgrid_results *results,
                                      size_t output,
                                      struct hushgrid_column *column);

// Frees results.
void hushgrid_results_free(struct hushgrid_results *results);

// Why this thread's last failed call failed. The text lasts until its next failure.
const char *hushgrid_last_error(void);

// "ok" for the status 0, and a short reason for any other. The text lasts for ever.
const char *hushgrid_status_text(uint8_t status);

// The library's version, as in "0.1.0".
const char *hushgrid_version(void);

// Makes a queue. A batch starts when it has `batch_size` requests, or its first has waited for
// `delay_microseconds`. At most `capacity` requests wait or run.
hushgrid_code hushgrid_queue_new(const struct hushgrid_engine *engine,
                                 const struct hushgrid_operation *operation,
                                 size_t batch_size,
                                 uint64_t delay_microseconds,
                                 size_t capacity,
                                 struct hushgrid_queue **queue);

// Submits a cell for each input, and waits for room and then for the answer.
hushgrid_code hushgrid_queue_call(const struct hushgrid_queue *queue,
                                  const struct hushgrid_cell *cells,
                                  size_t count,
                                  struct hushgrid_answer **answer);

// Copies in a cell for each input, and returns at once. If it gives HUSHGRID_OK, `callback` is
// called once: on the queue's thread, or on this one if the answer is already there. No batch runs
// during a callback, so keep it short. It must not throw or jump out.
hushgrid_code hushgrid_queue_submit(const struct hushgrid_queue *queue,
                                    const struct hushgrid_cell *cells,
                                    size_t count,
                                    hushgrid_callback callback,
                                    void *context);

// Answers every request that the queue has taken, and frees it.
void hushgrid_queue_free(struct hushgrid_queue *queue);

// 0 if the request succeeded, or its signature is valid. For NULL it is not 0.
uint8_t hushgrid_answer_status(const struct hushgrid_answer *answer);

// An output, which lasts as long as the answer. It is empty if the request failed, or there is no
// such output.
struct hushgrid_cell hushgrid_answer_cell(const struct hushgrid_answer *answer, size_t output);

// Frees an answer of hushgrid_queue_call.
void hushgrid_answer_free(struct hushgrid_answer *answer);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HUSHGRID_H */
