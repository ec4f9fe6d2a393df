//! The textbook recurrences on integers, against which benchmarks and tests check the circuits.

use super::{Collection, Comparison, Gaps, Hit, Matrix, Method};

/// The answer for two sequences of codes, A's and then B's.
pub fn compare(comparison: &Comparison, a: &[u8], b: &[u8]) -> u64 {
    match &*comparison.0 {
        Method::Edit(_) => {
            edit_distance(a, b).min(comparison.1.map_or(u64::MAX, |most| most.saturating_add(1)))
        }
        Method::Local { matrix, gaps, .. } => local_score(matrix, *gaps, a, b),
    }
}

/// The `top` nearest records, with ties in their order.
pub fn search(query: &[u8], collection: &Collection, top: usize) -> Vec<Hit> {
    let hit = |number| Hit {
        record: number + 1,
        distance: edit_distance(query, collection.record(number)),
    };
    let mut hits = Vec::from_iter((0..collection.lengths().len()).map(hit));
    hits.sort_by_key(|hit| hit.distance);
    hits.truncate(top);
    hits
}

fn edit_distance(a: &[u8], b: &[u8]) -> u64 {
    let mut row = Vec::from_iter(0..=b.len() as u64);
    for (done, x) in (1..).zip(a) {
        let mut diagonal = std::mem::replace(&mut row[0], done);
        for (j, y) in b.iter().enumerate() {
            let cost = (diagonal + u64::from(x != y)).min(row[j].min(row[j + 1]) + 1);
            diagonal = std::mem::replace(&mut row[j + 1], cost);
        }
    }
    row[b.len()]
}

fn local_score(matrix: &Matrix, gaps: Gaps, a: &[u8], b: &[u8]) -> u64 {
    let next_gap = |gap: i64, h: i64| gap.max(h - i64::from(gaps.open)) - i64::from(gaps.extend);
    let (mut columns, mut best) = (vec![(0, 0); b.len()], 0);
    for &x in a {
        let (mut diagonal, mut e) = (0, 0);
        for ((above, f), &y) in columns.iter_mut().zip(b) {
            let score = matrix.scores()[usize::from(x)][usize::from(y)];
            let h = (diagonal + i64::from(score)).max(e).max(*f).max(0);
            (diagonal, e, *f) = (std::mem::replace(above, h), next_gap(e, h), next_gap(*f, h));
            best = best.max(h);
        }
    }
    best as u64
}
