use hushgrid::peer::Link;
use hushgrid::psi::{Options, Party};
use hushgrid::{ColumnBuf, Curve, Device, Engine, Message, SignatureOptions};
use std::error::Error;
use std::time::Duration;

fn main() -> Result<(), Box<dyn Error>> {
    let engine = Engine::new(Device::Auto)?;
    sign_and_verify(&engine)?;
    find_shared_rows(&engine)
}

fn sign_and_verify(engine: &Engine) -> Result<(), Box<dyn Error>> {
    let (curve, options) = (Curve::named("p256")?, SignatureOptions::new());
    let keys = engine.keygen(&curve, 3)?;

    let sent = ColumnBuf::from_iter(["pay 10", "pay 20", "pay 30"]);
    let signatures = engine.sign(&curve, &options, keys.secret.column(), Message::bytes(&sent))?;

    // Someone changes the second message on its way.
    let received = ColumnBuf::from_iter(["pay 10", "pay 99", "pay 30"]);
    let (public, messages) = (keys.public.column(), Message::bytes(&received));
    let verdicts = engine.verify(&curve, &options, public, signatures.column(), messages)?;

    for row in 0..verdicts.len() {
        println!("row {row}: {}", verdicts.status(row));
    }
    Ok(())
}

fn find_shared_rows(engine: &Engine) -> Result<(), Box<dyn Error>> {
    let our_table = "mail,plan\nann@example.org,basic\nbo@example.org,gold\n";
    let their_table = "mail\nBo@Example.org\ncy@example.org\n";
    let options = || "mail:email".parse().map(|key| Options::new([key]));
    let ours = Party::from_stream("ours", our_table.as_bytes(), options()?)?;
    let theirs = Party::from_stream("theirs", their_table.as_bytes(), options()?)?;

    let (mut shared, _) = Link::play_both(
        Duration::from_secs(30),
        |link| ours.intersect(engine, link),
        |link| theirs.intersect(engine, link),
    )?;

    let mut csv = Vec::new();
    shared.write_csv(&mut csv)?;
    println!("{}", String::from_utf8(csv)?.trim_end());
    Ok(())
}
