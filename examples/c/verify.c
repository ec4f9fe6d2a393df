// Signs a batch and verifies it: first as a batch, then one request at a time
// through a queue. docs/c.md says how to build it.

#include <hushgrid.h>
#include <stdio.h>
#include <stdlib.h>

enum { kRows = 3, kMessageBytes = 6 };

static void check(hushgrid_code code) {
  if (code != HUSHGRID_OK) {
    fprintf(stderr, "error: %s\n", hushgrid_last_error());
    exit(code);
  }
}

static hushgrid_results* run(const hushgrid_engine* engine, const char* name,
                             const char* const* settings, size_t setting_count,
                             const hushgrid_column* inputs, size_t count) {
  hushgrid_operation* operation;
  hushgrid_results* results;
  check(hushgrid_operation_new(name, settings, setting_count, &operation));
  check(hushgrid_run(engine, operation, inputs, count, &results));
  hushgrid_operation_free(operation);
  return results;
}

static hushgrid_column output(const hushgrid_results* results, size_t index) {
  hushgrid_column column;
  check(hushgrid_results_column(results, index, &column));
  return column;
}

static hushgrid_column messages(const char* text) {
  return (hushgrid_column){.data = (const uint8_t*)text, .rows = kRows, .width = kMessageBytes};
}

static hushgrid_cell cell(hushgrid_column column, size_t row) {
  return (hushgrid_cell){column.data + row * column.width, column.width};
}

static void verify_one_by_one(const hushgrid_engine* engine, const char* curve,
                              const hushgrid_column inputs[3]) {
  hushgrid_operation* verify;
  hushgrid_queue* queue;
  check(hushgrid_operation_new("verify", &curve, 1, &verify));
  check(hushgrid_queue_new(engine, verify, 16384, 1000, 65536, &queue));
  // In a service, many threads make these calls at once.
  for (size_t row = 0; row < kRows; ++row) {
    const hushgrid_cell request[] = {cell(inputs[0], row), cell(inputs[1], row),
                                     cell(inputs[2], row)};
    hushgrid_answer* answer;
    check(hushgrid_queue_call(queue, request, 3, &answer));
    printf("request %zu: %s\n", row + 1, hushgrid_status_text(hushgrid_answer_status(answer)));
    hushgrid_answer_free(answer);
  }
  hushgrid_queue_free(queue);
  hushgrid_operation_free(verify);
}

int main(int argc, char** argv) {
  const char* settings[] = {"curve=p256", "count=3"};
  hushgrid_engine* engine;
  check(hushgrid_engine_new(argc > 1 ? argv[1] : "auto", 0, &engine));

  hushgrid_results* keys = run(engine, "keygen", settings, 2, NULL, 0);
  const hushgrid_column sent[] = {output(keys, 0), messages("pay 10pay 20pay 30")};
  hushgrid_results* signatures = run(engine, "sign", settings, 1, sent, 2);

  const hushgrid_column received[] = {output(keys, 1), output(signatures, 0),
                                      messages("pay 10pay 99pay 30")};
  hushgrid_results* verdicts = run(engine, "verify", settings, 1, received, 3);
  const uint8_t* status = hushgrid_results_status(verdicts);
  for (size_t row = 0; row < hushgrid_results_rows(verdicts); ++row) {
    printf("row %zu: %s\n", row + 1, hushgrid_status_text(status[row]));
  }
  verify_one_by_one(engine, settings[0], received);

  hushgrid_results_free(verdicts);
  hushgrid_results_free(signatures);
  hushgrid_results_free(keys);
  hushgrid_engine_free(engine);
  return 0;
}
