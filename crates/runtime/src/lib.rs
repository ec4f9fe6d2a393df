//! Runs batch kernels on CPU cores and CUDA devices. Internal to hushgrid: no stable interface.
