// Ledger recovers the senders of Ethereum transactions with go-ethereum and with hushgrid, checks
// that they agree, and reports the speed of both, from encoded bytes to addresses.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/big"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/core/types"
)

var (
	devices = flag.String("device", "auto", "auto, cpu, cuda or cuda:N; or several, with commas")
	count   = flag.Int("count", 50000, "how many transactions to sign")
	file    = flag.String("file", "", "read transactions in hex, one a line, and sign none")
	chain   = flag.Int64("chain", 1, "the chain's ID")
	runs    = flag.Int("runs", 5, "report the median of this many runs")
)

type method func(types.Signer, [][]byte) ([]sender, error)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run() error {
	if *count < 1 || *chain < 1 || *runs < 1 {
		return errors.New("-count, -chain and -runs must be positive")
	}
	signer := types.LatestSignerForChainID(big.NewInt(*chain))
	encoded, err := transactions(signer)
	if err != nil {
		return err
	}
	expected, err := gethSenders(signer, encoded)
	if err != nil {
		return err
	}
	valid := slices.DeleteFunc(slices.Clone(expected), func(s sender) bool { return !s.valid })
	fmt.Printf("%d transactions, %d valid, %d cores\n", len(encoded), len(valid), runtime.GOMAXPROCS(0))
	if err := measure("go-ethereum", gethSenders, signer, encoded, expected); err != nil {
		return err
	}
	for device := range strings.SplitSeq(*devices, ",") {
		engine, err := newRecoverer(device)
		if err != nil {
			return err
		}
		defer engine.close()
		// Kernels and tables are made before the clock starts, as in a node that is running.
		if _, err := engine.senders(signer, encoded); err != nil {
			return err
		}
		if err := measure("hushgrid "+device, engine.senders, signer, encoded, expected); err != nil {
			return err
		}
	}
	return nil
}

func transactions(signer types.Signer) ([][]byte, error) {
	if *file != "" {
		return readTransactions(*file)
	}
	return signTransactions(signer, *count)
}

func measure(name string, find method, signer types.Signer, encoded [][]byte, expected []sender) error {
	seconds := make([]float64, *runs)
	for index := range seconds {
		start := time.Now()
		found, err := find(signer, encoded)
		seconds[index] = time.Since(start).Seconds()
		if err != nil {
			return err
		}
		if !slices.Equal(found, expected) {
			return fmt.Errorf("%s disagrees with go-ethereum", name)
		}
	}
	slices.Sort(seconds)
	fmt.Printf("%-16s %9.0f transactions a second\n", name, float64(len(encoded))/seconds[*runs/2])
	return nil
}
