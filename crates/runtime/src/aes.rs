//! Which builds of a kernel that uses AES this CPU can run.

/// The usable builds that `kernels/build.rs` made of a folder's `vector.cpp`, the fastest first.
/// Each is a name, and a function that takes a `*const $work`.
#[macro_export]
macro_rules! usable_aes_builds {
    ($folder:literal, $work:ty) => {{
        let builds: &[Option<(&str, unsafe extern "C" fn(*const $work))>] = &[
            #[cfg(target_arch = "x86_64")]
            $crate::usable_aes_builds!(@build $folder, $work, "vaes512",
                is_x86_feature_detected: "aes" "vaes" "avx2" "avx512f" "avx512bw"),
            #[cfg(target_arch = "x86_64")]
            $crate::usable_aes_builds!(@build $folder, $work, "vaes256",
                is_x86_feature_detected: "aes" "vaes" "avx2"),
            #[cfg(target_arch = "x86_64")]
            $crate::usable_aes_builds!(@build $folder, $work, "aesni",
                is_x86_feature_detected: "aes" "ssse3"),
            #[cfg(target_arch = "aarch64")]
            $crate::usable_aes_builds!(@build $folder, $work, "armv8",
                is_aarch64_feature_detected: "aes"),
        ];
        Vec::from_iter(builds.iter().flatten().copied())
    }};
    (@build $folder:literal, $work:ty, $name:literal, $has:ident: $($feature:tt)*) => {{
        unsafe extern "C" {
            #[link_name = concat!("hg_", $folder, "_", $name)]
            fn entry(work: *const $work);
        }
        ($(std::arch::$has!($feature))&&*).then_some(($name, entry as _))
    }};
}
