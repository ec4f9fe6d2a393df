//! Half gates as in the papers, for any CPU. The other kernels are tested against this one.

use super::{Core, Piece};
use crate::Result;
use crate::labels::{self, Label, if_set, is_odd};
use crate::role::Keys;
use crate::tape::GROUP_LANES;

pub(super) struct Portable;

impl Core for Portable {
    fn run(&mut self, piece: Piece) -> Result<()> {
        let Piece { keys, tape, lanes, first_ordinal, inputs, outputs, tables } = piece;
        let mut slots = labels::zeros(tape.slots());
        for lane in 0..lanes {
            slots[..2].copy_from_slice(&[0, *keys.delta]);
            slots[2..][..tape.inputs()].copy_from_slice(labels::part(inputs, lanes, lane));
            let group = lane - lane % GROUP_LANES;
            let mut and = group * tape.ands() + lane - group;
            let kinds =
                tape.levels().iter().flat_map(|&[is_and, gates]| (0..gates).map(move |_| is_and));
            for (gate, is_and) in tape.gates().iter().zip(kinds) {
                let [a, b, out] = gate.map(|slot| slot as usize);
                if is_and == 0 {
                    slots[out] = slots[a] ^ slots[b];
                    continue;
                }
                let half_gates = if keys.is_garbler { garble } else { evaluate };
                let tweak = 2 * Label::from(first_ordinal + and as u64);
                slots[out] =
                    half_gates(keys, tweak, slots[a], slots[b], &mut tables[2 * and..][..2]);
                and += GROUP_LANES.min(lanes - group);
            }
            for (output, &slot) in
                outputs[lane * tape.outputs()..].iter_mut().zip(tape.output_slots())
            {
                *output = slots[slot as usize];
            }
        }
        Ok(())
    }
}

fn hash<const N: usize>(keys: &Keys, tweak: Label, labels: [Label; N]) -> [Label; N] {
    let sigma = labels.map(|x| (x ^ x >> 64) << 64 | x >> 64);
    let mut encrypted = sigma;
    hushgrid_ot::symmetric::Cipher::new(keys.salt ^ tweak).encrypt(&mut encrypted);
    std::array::from_fn(|i| encrypted[i] ^ sigma[i])
}

fn garble(keys: &Keys, tweak: Label, a: Label, b: Label, table: &mut [Label]) -> Label {
    let delta = *keys.delta;
    let ([a0, a1], [b0, b1]) =
        (hash(keys, tweak, [a, a ^ delta]), hash(keys, tweak + 1, [b, b ^ delta]));
    table.copy_from_slice(&[a0 ^ a1 ^ if_set(is_odd(b), delta), b0 ^ b1 ^ a]);
    a0 ^ if_set(is_odd(a), table[0]) ^ b0 ^ if_set(is_odd(b), table[1] ^ a)
}

fn evaluate(keys: &Keys, tweak: Label, a: Label, b: Label, table: &mut [Label]) -> Label {
    let ([hashed_a], [hashed_b]) = (hash(keys, tweak, [a]), hash(keys, tweak + 1, [b]));
    hashed_a ^ if_set(is_odd(a), table[0]) ^ hashed_b ^ if_set(is_odd(b), table[1] ^ a)
}
