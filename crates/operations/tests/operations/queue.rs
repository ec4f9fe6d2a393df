use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::{Duration, Instant};

use hushgrid_algebra::{Curve, Status};
use hushgrid_operations::Operation;
use hushgrid_operations::queue::{Answer, Limits, Queue, Refusal};

use crate::ENGINE;

const NEVER: Duration = Duration::MAX;
const LONG: Duration = Duration::from_secs(60);

fn limits(batch_size: usize, delay: Duration, capacity: usize) -> Limits {
    let mut limits = Limits::default();
    (limits.batch_size, limits.delay, limits.capacity) = (batch_size, delay, capacity);
    limits
}

/// Squares modulo 2^127 - 1, so that each answer shows whose it is.
fn squares(batch_size: usize, delay: Duration, capacity: usize) -> Queue {
    let settings = [("operation", "sqr"), ("modulus", &format!("{:x}", i128::MAX))];
    let square = Operation::new("field", &settings).unwrap();
    Queue::new(ENGINE.clone(), square, limits(batch_size, delay, capacity)).unwrap()
}

fn number(answer: &Answer) -> u128 {
    u128::from_be_bytes(answer.get(0).unwrap().try_into().unwrap())
}

#[test]
fn each_caller_gets_its_own_answer_under_back_pressure() {
    let queue = &squares(7, Duration::from_micros(50), 20);
    thread::scope(|scope| {
        for caller in 0..8u128 {
            scope.spawn(move || {
                let numbers = (0..300).map(|index| 1000 * caller + index);
                let submit = |a: u128| (a, queue.submit(&[&a.to_be_bytes()]).unwrap());
                let bad = queue.submit(&[&[0xff; 16]]).unwrap();
                for (a, ticket) in Vec::from_iter(numbers.map(submit)) {
                    assert_eq!(number(&ticket.wait().unwrap()), a * a);
                }
                let bad = bad.wait().unwrap();
                assert_eq!((bad.status(), bad.get(0)), (Status::Unreduced, None));
            });
        }
    });
}

#[test]
fn a_batch_starts_when_it_is_full_or_due() {
    let queue = squares(2, NEVER, 10);
    let first = queue.submit(&[&[3]]).unwrap();
    assert!(first.wait_for(Duration::from_millis(50)).is_none());
    drop(queue.submit(&[&[4]]).unwrap());
    assert_eq!(number(&first.wait_for(LONG).unwrap().unwrap()), 9);

    let (delay, start) = (Duration::from_millis(50), Instant::now());
    let queue = squares(100, delay, 100);
    assert_eq!(number(&queue.submit(&[&[5]]).unwrap().wait_for(LONG).unwrap().unwrap()), 25);
    assert!(start.elapsed() >= delay);
}

#[test]
fn a_full_queue_refuses_and_a_dropped_one_finishes() {
    let queue = squares(2, NEVER, 3);
    let ((entered, has_entered), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    queue.submit(&[&[1]]).unwrap().then(move |_| {
        entered.send(()).unwrap();
        let _ = released.recv();
        panic!("a callback's panic stops nothing else");
    });
    drop(queue.submit(&[&[1]]).unwrap());
    has_entered.recv_timeout(Duration::from_secs(60)).unwrap();

    let tickets = [2, 3, 4].map(|a| queue.try_submit(&[&[a]]).unwrap());
    assert!(matches!(queue.try_submit(&[&[5]]), Err(Refusal::Full)));
    assert!(matches!(queue.try_submit(&[]), Err(Refusal::Invalid(_))));
    drop((release, queue));
    let answers = tickets.map(|ticket| ticket.wait_for(Duration::ZERO).unwrap().unwrap());
    assert_eq!(answers.each_ref().map(number), [4, 9, 16]);
}

#[test]
fn a_ticket_is_a_future() {
    struct Alarm(mpsc::Sender<()>);
    impl Wake for Alarm {
        fn wake(self: Arc<Self>) {
            self.0.send(()).unwrap();
        }
    }
    let (queue, (ring, rung)) = (squares(2, NEVER, 2), mpsc::channel());
    let waker = Waker::from(Arc::new(Alarm(ring)));
    let mut ticket = pin!(queue.submit(&[&[6]]).unwrap());
    assert!(ticket.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    drop(queue.submit(&[&[7]]).unwrap());
    rung.recv_timeout(LONG).unwrap();
    let polled = ticket.poll(&mut Context::from_waker(&waker));
    assert!(matches!(polled, Poll::Ready(Ok(answer)) if number(&answer) == 36));
}

#[test]
fn a_queue_that_could_not_work_is_refused_at_once() {
    let refusal = |name, settings: &[_], limits| {
        let operation = Operation::new(name, settings).unwrap();
        Queue::new(ENGINE.clone(), operation, limits).unwrap_err().to_string()
    };
    let (p256, usual) = (("curve", "p256"), Limits::default());
    assert!(refusal("verify", &[p256], limits(1, NEVER, 0)).contains("at least 1"));
    assert!(refusal("keygen", &[p256, ("count", "1")], usual).contains("whole batch"));
    assert!(refusal("verify", &[p256, ("scheme", "schnorr")], usual).contains("does not work"));
}

#[test]
fn proofs_of_possession_come_with_or_without_their_message() {
    let start = |name| {
        let operation = Operation::new(name, &[("curve", "bls12-381"), ("suite", "proof")]);
        Queue::new(ENGINE.clone(), operation.unwrap(), Limits::default()).unwrap()
    };
    let key = ENGINE.public_key(&Curve::named("bls12-381").unwrap(), &[[7; 1]][..]).unwrap();
    let (key, proof) =
        (key.get(0).unwrap(), start("sign").submit(&[&[7]]).unwrap().wait().unwrap());
    let (proof, queue) = (proof.get(0).unwrap(), start("verify"));
    let requests: [&[&[u8]]; 4] =
        [&[key, proof], &[key, proof, key], &[key, proof, b"other"], &[key, proof]];
    let tickets = requests.map(|cells| queue.submit(cells).unwrap());
    let statuses = tickets.map(|ticket| ticket.wait().unwrap().status());
    assert_eq!(statuses, [Status::Ok, Status::Ok, Status::NotTheKey, Status::Ok]);
    assert!(queue.submit(&[key]).is_err());
}
