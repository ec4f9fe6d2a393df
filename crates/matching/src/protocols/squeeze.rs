//! A public random linear map from many bit planes to 128.
//!
//! It is applied by the method of the Four Russians, on tiles that keep every sum in the first cache.

use hushgrid_ot::planes::{PLANE_BLOCKS, Plane};
use hushgrid_ot::symmetric::xor;

/// The planes that are mapped together.
pub(crate) const GROUP_PLANES: usize = 48;
const FOURS: usize = GROUP_PLANES / 4;

/// As much of a plane as the registers hold.
type Tile = [u64; 16];
const TILES: usize = 16 * PLANE_BLOCKS / size_of::<Tile>();

/// The map on one group: for each result, which of each four planes go into it.
pub(crate) struct Squeezer([[u8; FOURS]; 128]);

impl Squeezer {
    /// Bit r of a plane's image says whether it goes into result r. Planes with none are ignored.
    pub fn new(images: &[u128]) -> Self {
        let mut subsets = [[0; FOURS]; 128];
        for (plane, image) in images.iter().enumerate() {
            for (result, subsets) in subsets.iter_mut().enumerate() {
                subsets[plane / 4] |= ((image >> result) as u8 & 1) << (plane % 4);
            }
        }
        Self(subsets)
    }

    /// Adds the image of `group` to the 128 `results`. It leaves secrets in `sums`.
    pub fn add(&self, group: &[Plane], sums: &mut Sums, results: &mut [Plane]) {
        let group: &[[[Tile; TILES]; 4]] = bytemuck::cast_slice(group);
        let results: &mut [[Tile; TILES]] = bytemuck::cast_slice_mut(results);
        for tile in 0..TILES {
            for (sums, four) in sums.iter_mut().zip(group) {
                for subset in 1..16usize {
                    let lowest = &four[subset.trailing_zeros() as usize][tile];
                    sums[subset] = xor(&sums[subset & (subset - 1)], lowest);
                }
            }
            for (result, subsets) in results.iter_mut().zip(&self.0) {
                let terms = sums.iter().zip(subsets).map(|(sums, &s)| &sums[usize::from(s % 16)]);
                result[tile] = terms.fold(result[tile], |sum, term| xor(&sum, term));
            }
        }
    }
}

/// The sixteen subset sums of each four tiles. It must start as zeros.
pub(crate) type Sums = [[Tile; 16]; FOURS];

#[cfg(test)]
mod tests {
    use super::*;
    use hushgrid_ot::planes::{self, ZERO};

    #[test]
    fn each_result_is_the_sum_of_the_planes_that_select_it() {
        let (mut group, mut images) = (vec![ZERO; GROUP_PLANES], [0u128; GROUP_PLANES - 6]);
        hushgrid_channel::random::fill(&mut group).unwrap();
        hushgrid_channel::random::fill(&mut images).unwrap();
        let mut results = vec![group[0]; 128];
        Squeezer::new(&images).add(&group, &mut bytemuck::Zeroable::zeroed(), &mut results);
        for (place, result) in results.iter().enumerate() {
            let mut expected = group[0];
            let chosen = group.iter().zip(images).filter(|(_, image)| image >> place & 1 == 1);
            chosen.for_each(|(plane, _)| planes::add(&mut expected, plane));
            assert_eq!(*result, expected);
        }
    }
}
