//! The protocols alone: over memory, and against an ideal OT.

use super::{Plan, Run, intersect};
use crate::storage::key_set::Marks;
use crate::storage::memory::Memory;
use crate::tables::table::{Table, read_options};
use crate::{Options, Protocol, Result};
use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::{Channel, memory::play_tapped};
use hushgrid_ot::Ideal;
use hushgrid_tables::Reader;
use parking_lot::Mutex;
use std::io::Cursor;
use std::sync::Arc;

const ROWS: u64 = 600;

fn marked_rows(channel: &Channel, ots: &Ideal, protocol: Protocol, first: u64) -> Result<Vec<u64>> {
    let mut options = Options::new(["id".parse()?]);
    options.protocol = protocol;
    let csv = String::from_iter((first..first + ROWS).map(|id| format!("patient-{id}\n")));
    let csv = Cursor::new(format!("id\n{csv}"));
    let reader = Reader::from_stream("table", csv, &read_options(&options, None))?;
    let memory = Arc::new(Memory::new(options.memory, &options.spill_folder, 2));
    let read = Table::new(reader, &options)?.read_keys(&options, &memory, &false.into())?;
    let (keys, marks) = (read.expect("nothing stops the read").0, Marks::new(ROWS, false));
    let plan = &Plan::agree(channel, &keys, &memory, false, &options)?;
    let (engine, options) = (&Engine::new(Device::Cpu)?, &options);
    let run = Run { engine, channel, ots, plan, options, keys_done: 0.into() };
    let matches = intersect(&run, &options.checked_curve()?, keys, &memory, &marks)?;
    matches.expect("both learn them").mark(&marks)?;
    Ok((0..ROWS).filter(|&row| marks.rows.get(row)).collect())
}

#[test]
fn messages_hold_no_key_and_their_sizes_do_not_follow_the_matches() {
    for protocol in [Protocol::Dh, Protocol::Ot] {
        let sizes = [0, 250, ROWS].map(|shift| {
            let (ots, frames) = (Ideal::default(), Arc::new(Mutex::new(Vec::new())));
            let log = Arc::clone(&frames);
            let tap = move |side, stream, frame: &mut [u8]| {
                log.lock().push((side as usize, stream, frame.to_vec()));
            };
            let side = |first| {
                let ots = &ots;
                move |channel: &Channel| marked_rows(channel, ots, protocol, first)
            };
            let (ours, theirs) = play_tapped(tap, side(0), side(shift)).unwrap();
            assert_eq!(
                (ours, theirs),
                (Vec::from_iter(shift..ROWS), Vec::from_iter(0..ROWS - shift))
            );
            let mut frames = std::mem::take(&mut *frames.lock());
            assert!(frames.iter().all(|(.., bytes)| !bytes.windows(8).any(|w| w == b"patient-")));
            frames.sort_by_key(|&(side, stream, _)| (side, stream));
            Vec::from_iter(frames.iter().map(|(side, stream, bytes)| (*side, *stream, bytes.len())))
        });
        assert!(sizes[0].len() > 4 && sizes.iter().all(|each| *each == sizes[0]), "{protocol}");
    }
}
