package main

import (
	"crypto/ecdsa"
	"encoding/binary"
	"fmt"
	"math/big"
	"os"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
)

// readTransactions reads a transaction in hex from each line, as eth_getRawTransactionByHash gives it.
func readTransactions(path string) ([][]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var encoded [][]byte
	for index, word := range strings.Fields(string(text)) {
		bytes, err := hexutil.Decode(word)
		if err != nil {
			return nil, fmt.Errorf("%s: transaction %d: %w", path, index+1, err)
		}
		encoded = append(encoded, bytes)
	}
	return encoded, nil
}

// signTransactions has go-ethereum sign transfers and token calls, each with a key of its own.
func signTransactions(signer types.Signer, count int) ([][]byte, error) {
	encoded := make([][]byte, count)
	return encoded, inBatches(count, func(start, end int) error {
		for row := start; row < end; row++ {
			seed := crypto.Keccak256(binary.BigEndian.AppendUint64(nil, uint64(row)))
			// Signing needs no public key, which would take longer to derive than the signature.
			key := ecdsa.PrivateKey{D: new(big.Int).SetBytes(seed)}
			key.Curve = crypto.S256()
			tx, err := types.SignNewTx(&key, signer, sample(signer.ChainID(), row, seed))
			if err == nil {
				encoded[row], err = tx.MarshalBinary()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func sample(chain *big.Int, row int, seed []byte) types.TxData {
	to, nonce, price := common.BytesToAddress(seed), uint64(row), big.NewInt(20e9)
	value := new(big.Int).SetBytes(seed[:7])
	switch row % 4 {
	case 0:
		return &types.LegacyTx{Nonce: nonce, GasPrice: price, Gas: 21000, To: &to, Value: value}
	case 1:
		touched := types.AccessList{{Address: to, StorageKeys: []common.Hash{common.Hash(seed)}}}
		return &types.AccessListTx{
			ChainID: chain, Nonce: nonce, GasPrice: price, Gas: 30000, To: &to, Value: value,
			AccessList: touched,
		}
	default:
		// As long as a token's transfer(address, uint256).
		call := append(append([]byte{0xa9, 0x05, 0x9c, 0xbb}, seed...), seed...)
		return &types.DynamicFeeTx{
			ChainID: chain, Nonce: nonce, GasTipCap: big.NewInt(1e9), GasFeeCap: price, Gas: 60000,
			To: &to, Data: call,
		}
	}
}
