use crate::{PATIENCE, engine};
use hushgrid::queue::{Limits, Queue, Refusal};
use hushgrid::{Operation, Status};
use std::sync::{Arc, mpsc};
use std::time::Duration;

#[test]
fn every_way_to_an_answer() {
    let mut limits = Limits::default();
    (limits.batch_size, limits.delay, limits.capacity) = (4, Duration::from_millis(1), 16);
    let public = Operation::new("public", &[("curve", "p256")]).unwrap();
    let queue = Queue::new(Arc::new(engine()), public, limits).unwrap();

    let waited = queue.submit(&[&[7; 32]]).unwrap().wait().unwrap();
    assert!(waited.status().is_ok() && waited.get(0).is_some());
    let timed = queue.try_submit(&[&[7; 32]]).unwrap().wait_for(PATIENCE).unwrap().unwrap();
    assert_eq!(timed.get(0), waited.get(0));
    let (sender, called) = mpsc::channel();
    queue.submit(&[&[0; 32]]).unwrap().then(move |answer| sender.send(answer).unwrap());
    assert_eq!(called.recv_timeout(PATIENCE).unwrap().unwrap().status(), Status::SecretRange);

    assert!(matches!(queue.try_submit(&[]), Err(Refusal::Invalid(_))));
    assert_eq!(Refusal::Full.to_string(), "the queue is full");
}
