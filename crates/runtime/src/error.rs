//! What can go wrong, worded for the person who has to mend it.

/// The result of a call into the runtime.
pub type Result<T> = std::result::Result<T, Error>;

/// A job that could not run. A row that fails is no error: it has a status.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes or offsets do not form a column.
    #[error("invalid column: {0}")]
    InvalidColumn(String),
    /// An input is longer or shorter than the job.
    #[error("a column has {found} rows, but the batch has {expected}")]
    RowCount {
        /// Rows in the job.
        expected: usize,
        /// Rows in the column.
        found: usize,
    },
    /// The job's slots, tables or kernels do not fit together, or do not fit the executor.
    #[error("invalid job: {0}")]
    InvalidJob(String),
    /// A row failed in a job that builds a table.
    #[error("a table row failed with status {status}")]
    TableRow {
        /// The status of the first row that failed.
        status: u8,
    },
    /// An environment variable or argument has a value that cannot be used.
    #[error("{0}")]
    InvalidSetting(String),
    /// The caller asked for the job to stop.
    #[error("interrupted")]
    Interrupted,
    /// The system would not start a thread.
    #[error("cannot start a thread: {0}")]
    Threads(String),
    /// The system would not give this much host memory.
    #[error("out of host memory: cannot allocate {bytes} bytes")]
    HostMemory {
        /// The size of the allocation that failed.
        bytes: usize,
    },
    /// There is no usable NVIDIA driver.
    #[error("{0}")]
    NoDriver(String),
    /// There is no GPU with this number.
    #[error("there is no GPU {ordinal}: the driver shows {count}; check CUDA_VISIBLE_DEVICES")]
    NoGpu {
        /// The GPU that was asked for.
        ordinal: usize,
        /// How many there are.
        count: usize,
    },
    /// The GPU of this name is older than the kernels allow.
    #[error("the {0} is too old: the oldest GPU that hushgrid runs on is the V100 (sm_70)")]
    OldGpu(String),
    /// There is no usable NVRTC.
    #[error("{0}")]
    NoNvrtc(String),
    /// A kernel did not compile.
    #[error("cannot compile kernel {name}:\n{log}")]
    Compile {
        /// The source's name.
        name: String,
        /// What the compiler said.
        log: String,
    },
    /// What cannot be split any further does not fit on the GPU.
    #[error("out of GPU memory for {0}; free some, or use the CPU")]
    GpuMemory(String),
    /// A call into the CUDA driver failed.
    #[error("the GPU failed to {action}: {cause}")]
    Cuda {
        /// What was being done.
        action: &'static str,
        /// The driver's name and words for the failure.
        cause: String,
    },
}

impl Error {
    /// Whether the device or its software is at fault, rather than the caller's input.
    pub fn is_device_failure(&self) -> bool {
        !matches!(
            self,
            Self::InvalidColumn(_)
                | Self::RowCount { .. }
                | Self::InvalidJob(_)
                | Self::TableRow { .. }
                | Self::InvalidSetting(_)
                | Self::Interrupted
        )
    }
}
