package main

/*
#cgo CFLAGS: -I${SRCDIR}/../../crates/capi/include
#cgo LDFLAGS: -L${SRCDIR}/../../target/release -Wl,-rpath,${SRCDIR}/../../target/release -lhushgrid_c
#include <hushgrid.h>
#include <stdlib.h>

// Go may not pass C a structure that holds Go's pointers, so the columns are made here.
static hushgrid_code run_recover(const hushgrid_engine* engine, const hushgrid_operation* recover,
                                 const uint8_t* signatures, const uint8_t* digests, size_t rows,
                                 hushgrid_results** results) {
  const hushgrid_column inputs[] = {{.data = signatures, .rows = rows, .width = 65},
                                    {.data = digests, .rows = rows, .width = 32}};
  return hushgrid_run(engine, recover, inputs, 2, results);
}
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/ethereum/go-ethereum/common"
)

type signature [65]byte

// recoverer finds Ethereum addresses through hushgrid's C interface. Goroutines may share it.
type recoverer struct {
	engine    *C.hushgrid_engine
	operation *C.hushgrid_operation
}

// call keeps to one thread, since the message of a failure belongs to the thread that met it.
func call(function func() C.hushgrid_code) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if function() != C.HUSHGRID_OK {
		return errors.New(C.GoString(C.hushgrid_last_error()))
	}
	return nil
}

func newRecoverer(device string) (*recoverer, error) {
	var texts []*C.char
	// Ethereum has refused the high s since Homestead.
	for _, text := range []string{device, "recover", "curve=secp256k1", "digest=true", "low-s=true"} {
		copied := C.CString(text)
		defer C.free(unsafe.Pointer(copied))
		texts = append(texts, copied)
	}
	r, settings := &recoverer{}, texts[2:]
	err := call(func() C.hushgrid_code {
		if code := C.hushgrid_engine_new(texts[0], 0, &r.engine); code != C.HUSHGRID_OK {
			return code
		}
		return C.hushgrid_operation_new(texts[1], &settings[0], C.size_t(len(settings)), &r.operation)
	})
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *recoverer) close() {
	C.hushgrid_operation_free(r.operation)
	C.hushgrid_engine_free(r.engine)
}

// recover fills in the sender of each row.
func (r *recoverer) recover(signatures []signature, digests []common.Hash, senders []sender) error {
	rows := len(senders)
	if rows == 0 {
		return nil
	}
	var results *C.hushgrid_results
	var column C.hushgrid_column
	err := call(func() C.hushgrid_code {
		code := C.run_recover(r.engine, r.operation, (*C.uint8_t)(&signatures[:rows][0][0]),
			(*C.uint8_t)(&digests[:rows][0][0]), C.size_t(rows), &results)
		if code != C.HUSHGRID_OK {
			return code
		}
		return C.hushgrid_results_column(results, 1, &column)
	})
	defer C.hushgrid_results_free(results)
	if err != nil {
		return err
	}
	addresses := unsafe.Slice((*common.Address)(unsafe.Pointer(column.data)), rows)
	for row, status := range unsafe.Slice(C.hushgrid_results_status(results), rows) {
		senders[row] = sender{addresses[row], status == 0}
	}
	return nil
}
