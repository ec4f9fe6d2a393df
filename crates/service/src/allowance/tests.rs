use super::journal::LEAST_REWRITTEN_BYTES;
use super::*;
use std::{fs, thread};

const SECOND: Duration = Duration::from_secs(1);
const STEADY: Limit =
    Limit { name: "calls", most: 3, period: Duration::from_secs(30), refill: Refill::Steady };
const DAILY: Limit = Limit {
    name: "keys",
    most: 100,
    period: Duration::from_secs(86_400),
    refill: Refill::AfterPeriod,
};

fn left(allowance: &Allowance, now: SystemTime) -> u64 {
    allowance.take(&DAILY, b"a", u64::MAX, now).unwrap().unwrap().left
}

#[test]
fn steady_uses_come_back_with_time_and_debts_are_kept() {
    let (allowance, start) = (Allowance::default(), SystemTime::now());
    let take = |caller: u32, now| allowance.take(&STEADY, &caller.to_le_bytes(), 1, now).unwrap();
    let wait = |seconds| Some(Shortfall { left: 0, wait: Some(seconds * SECOND) });
    assert_eq!([0; 4].map(|caller| take(caller, start)), [None, None, None, wait(10)]);
    assert!((1..1000).all(|other| take(other, start).is_none()));
    let later = start + 10 * SECOND;
    assert_eq!([0; 2].map(|caller| take(caller, later)), [None, wait(10)]);
    allowance.charge(&STEADY, &[0; 4], later).unwrap();
    assert_eq!(allowance.check(&STEADY, &[0; 4], later).unwrap(), wait(20));
    assert_eq!((0..9).filter(|_| take(0, start + 3600 * SECOND).is_none()).count(), 3);
}

/// Against a plain list of all that was granted, with a restart before every request.
#[test]
fn no_day_holds_more_than_the_quota_and_the_wait_that_is_told_is_true() {
    let folder = tempfile::tempdir().unwrap();
    let (mut now, mut granted, mut refusals) = (SystemTime::now(), Vec::new(), 0);
    for round in 0..200u32 {
        let [amount, pause] = digest("round", &[&round.to_le_bytes()]);
        let (amount, allowance) =
            (u64::from(amount % 110), Allowance::open(&folder.path().join("counts")).unwrap());
        now += u32::from(pause) * 100 * SECOND;
        let used = |at: SystemTime, span: Duration| -> u64 {
            let recent = granted.iter().filter(|&&(time, _)| time + span > at);
            recent.map(|(_, amount)| amount).sum()
        };
        let day_and_step = DAILY.period + 60 * SECOND;
        match allowance.take(&DAILY, b"a", amount, now).unwrap() {
            None => assert!(used(now, DAILY.period) + amount <= 100),
            Some(Shortfall { left, wait }) => {
                assert!(left < amount && used(now, day_and_step) + left >= 100);
                assert_eq!(wait.is_none(), amount > 100);
                refusals += 1;
                let Some(wait) = wait.filter(|_| round % 2 == 0) else { continue };
                now += wait;
                assert!(allowance.take(&DAILY, b"a", amount, now - SECOND).unwrap().is_some());
                assert_eq!(allowance.take(&DAILY, b"a", amount, now).unwrap(), None);
            }
        }
        granted.push((now, amount));
    }
    assert!(refusals > 50 && granted.len() > 50);
}

#[test]
fn a_clock_that_is_set_back_gives_nothing_back() {
    let (allowance, now) = (Allowance::default(), SystemTime::now());
    allowance.take(&DAILY, b"a", 60, now).unwrap();
    assert_eq!(left(&allowance, now - 3 * DAILY.period), 40);
}

#[test]
fn servers_that_share_a_file_share_the_limit_while_it_is_rewritten() {
    let (folder, now) = (tempfile::tempdir().unwrap(), SystemTime::now());
    let (path, limit) = (folder.path().join("counts"), Limit { most: 1500, ..DAILY });
    let serve = || {
        let allowance = Allowance::open(&path).unwrap();
        (0..400).filter(|_| allowance.take(&limit, b"a", 1, now).unwrap().is_none()).count()
    };
    let granted = thread::scope(|scope| [(); 4].map(|()| scope.spawn(serve)).map(|it| it.join()));
    assert_eq!(granted.into_iter().map(|count| count.unwrap()).sum::<usize>(), 1500);
    assert!(fs::metadata(&path).unwrap().len() < LEAST_REWRITTEN_BYTES);
}

#[test]
fn what_a_crash_leaves_is_read_and_other_damage_is_refused() {
    let (folder, now) = (tempfile::tempdir().unwrap(), SystemTime::now());
    let path = folder.path().join("counts");
    let running = Allowance::open(&path).unwrap();
    assert_eq!([10, 20].map(|amount| running.take(&DAILY, b"a", amount, now).unwrap()), [None; 2]);
    let whole = fs::read(&path).unwrap();
    let reopened = |bytes: &[u8]| fs::write(&path, bytes).map(|()| Allowance::open(&path)).unwrap();
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 1 << (at % 8);
        assert!(reopened(&bytes).is_err(), "byte {at}");
        assert_eq!(fs::read(&path).unwrap(), bytes, "a refused file is left alone");
        assert_eq!(reopened(&whole[..at]).is_ok(), at >= 64);
    }
    assert!(running.check(&DAILY, b"a", now).is_err(), "its file has shrunk");
    for tail in [&whole[64..100], &[0; 64], &[0; 70]] {
        reopened(&[&whole, tail].concat()).unwrap().take(&DAILY, b"a", 5, now).unwrap();
        assert_eq!(left(&Allowance::open(&path).unwrap(), now), 65);
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(left(&running, now), 100);
}
