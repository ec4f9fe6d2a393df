//! Totals over the customers that an advertiser and a shop share.

use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Add up a shop's sales for each of an advertiser's campaigns, and name no buyer")?;
    let (advertiser, shop) = (sample!("campaigns-advertiser.csv"), sample!("campaigns-shop.csv"));
    demo.write(advertiser.path, advertiser.bytes)?;
    demo.write(shop.path, shop.bytes)?;
    let totals = demo.run(&format!(
        "measure {} --key email:email --group-by campaign --sum spend --min-group 2 --with {}",
        advertiser.path, shop.path
    ))?;
    demo.check(
        totals == b"campaign,count,spend\nautumn,2,95.25\nspring,3,84.49\n",
        "autumn sold 95.25 and spring 84.49; winter had one buyer, and is left out",
    )
}
