package main

import (
	"errors"
	"math/big"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

// Each goroutine decodes this many transactions, then has them recovered while others decode.
const batchRows = 4096

// sender is zero for a transaction that is malformed or wrongly signed.
type sender struct {
	address common.Address
	valid   bool
}

// inBatches shares the rows among a goroutine for each core.
func inBatches(rows int, work func(start, end int) error) error {
	failures := make([]error, runtime.GOMAXPROCS(0))
	size := max(1, min(batchRows, rows/len(failures)))
	var taken atomic.Int64
	var group sync.WaitGroup
	for worker := range failures {
		group.Go(func() {
			for failures[worker] == nil {
				start := int(taken.Add(int64(size))) - size
				if start >= rows {
					return
				}
				failures[worker] = work(start, min(start+size, rows))
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// gethSenders goes from encoded transactions to senders as go-ethereum does.
func gethSenders(signer types.Signer, encoded [][]byte) ([]sender, error) {
	senders := make([]sender, len(encoded))
	return senders, inBatches(len(encoded), func(start, end int) error {
		for row := start; row < end; row++ {
			var tx types.Transaction
			if tx.UnmarshalBinary(encoded[row]) == nil {
				address, err := signer.Sender(&tx)
				senders[row] = sender{address, err == nil}
			}
		}
		return nil
	})
}

// senders does the same, and leaves the curve and the address to hushgrid.
func (r *recoverer) senders(signer types.Signer, encoded [][]byte) ([]sender, error) {
	senders := make([]sender, len(encoded))
	return senders, inBatches(len(encoded), func(start, end int) error {
		// A row that stays zero has r = 0, which the engine refuses.
		signatures, digests := make([]signature, end-start), make([]common.Hash, end-start)
		for row, bytes := range encoded[start:end] {
			var tx types.Transaction
			if tx.UnmarshalBinary(bytes) == nil {
				signatures[row], digests[row] = signed(signer, &tx)
			}
		}
		return r.recover(signatures, digests, senders[start:end])
	})
}

// signed gives r||s||v and what it signs, or zeros if the chain or v is wrong.
func signed(signer types.Signer, tx *types.Transaction) (sig signature, digest common.Hash) {
	v, r, s := tx.RawSignatureValues()
	if tx.Protected() && tx.ChainId().Cmp(signer.ChainID()) != 0 {
		return
	}
	parity := v
	if !tx.Protected() {
		signer, parity = types.HomesteadSigner{}, new(big.Int).Sub(v, big.NewInt(27))
	} else if tx.Type() == types.LegacyTxType {
		// By EIP-155, v is 35 + 2 * chain + parity.
		parity = new(big.Int).Sub(v, new(big.Int).Lsh(signer.ChainID(), 1))
		parity.Sub(parity, big.NewInt(35))
	}
	if parity.Sign() < 0 || parity.BitLen() > 1 || r.BitLen() > 256 || s.BitLen() > 256 {
		return
	}
	r.FillBytes(sig[:32])
	s.FillBytes(sig[32:64])
	sig[64] = byte(parity.Uint64())
	return sig, signer.Hash(tx)
}
