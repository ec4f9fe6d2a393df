package main

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
)

var mainnet = types.LatestSignerForChainID(big.NewInt(1))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// agreed fails unless hushgrid gives go-ethereum's answers, and counts the valid transactions.
func agreed(t *testing.T, encoded [][]byte) (valid int) {
	engine := must(newRecoverer("cpu"))
	defer engine.close()
	found := must(engine.senders(mainnet, encoded))
	for row, expected := range must(gethSenders(mainnet, encoded)) {
		if found[row] != expected {
			t.Fatalf("%x: found %v, expected %v", encoded[row], found[row], expected)
		}
		if expected.valid {
			valid++
		}
	}
	return valid
}

// go-ethereum's module holds two blocks of the main network.
func TestMainnetBlocks(t *testing.T) {
	module := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/ethereum/go-ethereum").Output())
	for _, name := range []string{"block_capella.json", "block_deneb.json"} {
		var block struct {
			Body struct {
				Payload struct{ Transactions []hexutil.Bytes } `json:"execution_payload"`
			}
		}
		path := filepath.Join(strings.TrimSpace(string(module)), "beacon/types/testdata", name)
		if err := json.Unmarshal(must(os.ReadFile(path)), &block); err != nil {
			t.Fatal(err)
		}
		var encoded [][]byte
		for _, tx := range block.Body.Payload.Transactions {
			encoded = append(encoded, tx)
		}
		if valid := agreed(t, encoded); valid == 0 || valid != len(encoded) {
			t.Fatalf("%s: %d of %d are valid", name, valid, len(encoded))
		}
		t.Logf("%s: %d transactions", name, len(encoded))
	}
}

func TestDamagedTransactions(t *testing.T) {
	encoded, random := must(signTransactions(mainnet, 2000)), rand.New(rand.NewPCG(1, 2))
	if agreed(t, encoded) != len(encoded) {
		t.Fatal("a fresh signature is not valid")
	}
	for _, bytes := range encoded {
		bytes[random.IntN(len(bytes))] ^= 1 << random.IntN(8)
	}
	if valid := agreed(t, encoded); valid < 100 || valid > len(encoded)-100 {
		t.Fatalf("%d are valid, so one outcome is hardly tested", valid)
	}
}

func TestRulesForChainAndSignature(t *testing.T) {
	key := must(crypto.GenerateKey())
	encode := func(tx *types.Transaction) [][]byte { return [][]byte{must(tx.MarshalBinary())} }
	if agreed(t, encode(types.MustSignNewTx(key, types.HomesteadSigner{}, &types.LegacyTx{}))) != 1 {
		t.Error("a transaction from before EIP-155 is refused")
	}
	refused := must(signTransactions(types.LatestSignerForChainID(big.NewInt(5)), 4))
	tx := types.MustSignNewTx(key, mainnet, &types.DynamicFeeTx{ChainID: mainnet.ChainID()})
	sig, _ := signed(mainnet, tx)
	for _, v := range []byte{2, 27} {
		refused = append(refused, encode(must(tx.WithSignature(mainnet, append(sig[:64:64], v))))...)
	}
	highS := slices.Clone(sig[:])
	new(big.Int).Sub(crypto.S256().Params().N, new(big.Int).SetBytes(sig[32:64])).FillBytes(highS[32:64])
	highS[64] ^= 1
	refused = append(refused, encode(must(tx.WithSignature(mainnet, highS)))[0], nil)
	if valid := agreed(t, refused); valid != 0 {
		t.Errorf("%d bad transactions are taken", valid)
	}
}
