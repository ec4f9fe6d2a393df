// Known answers, bad arguments and callbacks, as a C caller meets them.

#include <assert.h>
#include <hushgrid.h>
#include <stdatomic.h>
#include <string.h>

#define REFUSES(call, cause) \
  assert((call) == HUSHGRID_INVALID && strstr(hushgrid_last_error(), cause))

static hushgrid_engine* engine;
static hushgrid_queue* queue;
static atomic_bool may_return;
static const uint8_t kNumbers[] = {3, 1, 0};

static void bad_arguments(const hushgrid_operation* multiply) {
  hushgrid_engine* no_engine = engine;
  REFUSES(hushgrid_engine_new("tpu", 0, &no_engine), "unknown device");
  assert(no_engine == NULL);
  REFUSES(hushgrid_engine_new(NULL, 0, &no_engine), "device is NULL");
  REFUSES(hushgrid_engine_new("cpu", 0, NULL), "is NULL");
  assert(hushgrid_engine_new("cuda:99", 0, &no_engine) == HUSHGRID_DEVICE);

  hushgrid_operation* operation;
  const char* settings[] = {"p256", "\xff=1"};
  REFUSES(hushgrid_operation_new("add", settings, 1, &operation), "has no =");
  REFUSES(hushgrid_operation_new("add", settings + 1, 1, &operation), "UTF-8");

  const uint64_t falling[] = {0, 2, 1};
  const struct {
    hushgrid_column column;
    const char* cause;
  } cases[] = {
      {{.rows = 2, .width = 1}, "data is NULL"},
      {{.data = kNumbers, .rows = SIZE_MAX, .width = 2}, "longer than memory"},
      {{.data = kNumbers, .rows = 2}, "cells of 0 bytes"},
      {{.data = kNumbers, .rows = 2, .offsets = falling}, "is less than"},
      {{.data = kNumbers, .rows = 3, .width = 1}, "has 3 rows"},
  };
  hushgrid_results* results;
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; ++i) {
    const hushgrid_column inputs[] = {{.data = kNumbers, .rows = 2, .width = 1}, cases[i].column};
    REFUSES(hushgrid_run(engine, multiply, inputs, 2, &results), cases[i].cause);
  }
  REFUSES(hushgrid_run(engine, multiply, NULL, 0, &results), "[a, b]");
  REFUSES(hushgrid_run(NULL, multiply, NULL, 0, &results), "engine is NULL");
  assert(hushgrid_results_rows(NULL) == 0 && hushgrid_answer_status(NULL) != 0);
  hushgrid_results_free(NULL);
}

static void columns_of_each_shape(const hushgrid_operation* multiply) {
  const uint64_t offsets[] = {0, 1, 1, 3};
  const hushgrid_column inputs[] = {{.data = kNumbers, .rows = 3, .offsets = offsets},
                                    {.data = kNumbers, .width = 1, .repeated = true}};
  hushgrid_results* results;
  hushgrid_column products;
  assert(!hushgrid_run(engine, multiply, inputs, 2, &results));
  assert(!hushgrid_results_column(results, 0, &products));
  const uint8_t expected[48] = {[15] = 9, [46] = 3};
  assert(products.rows == 3 && products.width == 16 && !products.offsets);
  assert(!memcmp(products.data, expected, sizeof expected));
  const uint8_t* status = hushgrid_results_status(results);
  assert(!status[0] && status[1] && !status[2]);
  REFUSES(hushgrid_results_column(results, 1, &products), "no output 1");
  hushgrid_results_free(results);

  const hushgrid_column empty[2] = {{0}, {0}};
  assert(!hushgrid_run(engine, multiply, empty, 2, &results));
  assert(hushgrid_results_rows(results) == 0);
  hushgrid_results_free(results);
}

static void add_up(void* sum, hushgrid_code code, const hushgrid_answer* answer) {
  assert(code == HUSHGRID_OK && hushgrid_answer_status(answer) == 0);
  atomic_fetch_add((atomic_int*)sum, hushgrid_answer_cell(answer, 0).data[15]);
  assert(hushgrid_answer_cell(answer, 1).length == 0);
}

static void hold_up(void* entered, hushgrid_code code, const hushgrid_answer* answer) {
  hushgrid_answer* never;
  assert(code == HUSHGRID_OK && answer != NULL);
  REFUSES(hushgrid_queue_call(queue, NULL, 0, &never), "its own queue");
  *(atomic_bool*)entered = true;
  while (!may_return) {
  }
}

static void callbacks(const hushgrid_operation* multiply) {
  const hushgrid_cell cells[] = {{kNumbers, 1}, {kNumbers, 1}};
  atomic_bool entered = false;
  atomic_int sum = 0;
  assert(!hushgrid_queue_new(engine, multiply, 2, UINT64_MAX, 3, &queue));
  assert(!hushgrid_queue_submit(queue, cells, 2, hold_up, &entered));
  assert(!hushgrid_queue_submit(queue, cells, 2, add_up, &sum));
  while (!entered) {
  }
  for (int i = 0; i < 4; ++i) {
    assert(hushgrid_queue_submit(queue, cells, 2, add_up, &sum) ==
           (i < 3 ? HUSHGRID_OK : HUSHGRID_FULL));
  }
  REFUSES(hushgrid_queue_submit(queue, cells, 1, add_up, &sum), "[a, b]");
  REFUSES(hushgrid_queue_submit(queue, cells, 2, NULL, NULL), "callback");
  may_return = true;
  hushgrid_queue_free(queue);
  assert(sum == 4 * 9);
}

// 3 G + 1 (2 G) and 0 G + 3 (2 G), against 5 G and 6 G.
static void sums_of_validated_points(void) {
  const char* curve = "curve=secp256k1";
  const uint8_t logs[] = {1, 2, 5, 6};
  const uint8_t scalars[] = {3, 1, 0, 3};
  hushgrid_operation *multiply, *sum;
  hushgrid_results *multiples, *sums;
  hushgrid_column cells, found;
  hushgrid_points* points;
  assert(!hushgrid_operation_new("mul-generator", &curve, 1, &multiply));
  hushgrid_column input = {.data = logs, .rows = 4, .width = 1};
  assert(!hushgrid_run(engine, multiply, &input, 1, &multiples));
  assert(!hushgrid_results_column(multiples, 0, &cells));
  REFUSES(hushgrid_points_new(engine, &curve, 1, &input, &points), "row 1: malformed point");
  cells.rows = 2;
  assert(!hushgrid_points_new(engine, &curve, 1, &cells, &points));
  REFUSES(hushgrid_operation_with_points("add", points, NULL, 0, &sum), "takes no points");
  assert(!hushgrid_operation_with_points("msm", points, NULL, 0, &sum));
  hushgrid_points_free(points);
  input.data = scalars;
  assert(!hushgrid_run(engine, sum, &input, 1, &sums));
  assert(!hushgrid_results_column(sums, 0, &found) && !hushgrid_results_warning(sums));
  assert(found.rows == 2 && !memcmp(found.data, cells.data + 2 * 65, 2 * 65));
  hushgrid_results_free(sums);
  hushgrid_results_free(multiples);
  hushgrid_operation_free(sum);
  hushgrid_operation_free(multiply);
}

static void bare_text_draws_a_warning(void) {
  const char* settings[] = {"curve=secp256k1", "profile=ethereum"};
  const hushgrid_column inputs[] = {{.data = kNumbers, .rows = 1, .width = 1},
                                    {.data = (const uint8_t*)"hi", .rows = 1, .width = 2}};
  hushgrid_operation* recover;
  hushgrid_results* results;
  assert(!hushgrid_operation_new("recover", settings, 2, &recover));
  assert(!hushgrid_run(engine, recover, inputs, 2, &results));
  assert(strstr(hushgrid_results_warning(results), "ethereum-message"));
  hushgrid_results_free(results);
  hushgrid_operation_free(recover);
}

int main(void) {
  const char* settings[] = {"operation=mul", "modulus=7fffffffffffffffffffffffffffffff"};
  hushgrid_operation* multiply;
  assert(!hushgrid_engine_new("cpu", 2, &engine));
  assert(!hushgrid_operation_new("field", settings, 2, &multiply));
  bad_arguments(multiply);
  columns_of_each_shape(multiply);
  callbacks(multiply);
  sums_of_validated_points();
  bare_text_draws_a_warning();
  hushgrid_operation_free(multiply);
  hushgrid_engine_free(engine);
  return 0;
}
