//! Operations by name, and the queue.

mod by_name;
mod queue;

use std::sync::{Arc, LazyLock};

use hushgrid_algebra::{Device, Engine};

static ENGINE: LazyLock<Arc<Engine>> = LazyLock::new(|| Engine::new(Device::Cpu).unwrap().into());
