//! One loaded copy of NVRTC, and the calls into it.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

use libloading::Library;

use super::{NvrtcInfo, search};
use crate::{Result, Source};

type Program = *mut c_void;
type Text = *const c_char;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Program, *mut c_char) -> c_int;
type Create =
    unsafe extern "C" fn(*mut Program, Text, Text, c_int, *const Text, *const Text) -> c_int;

pub(crate) struct Nvrtc {
    pub info: NvrtcInfo,
    /// The compute capabilities that it compiles for.
    pub targets: Vec<(u32, u32)>,
    create: Create,
    compile: unsafe extern "C" fn(Program, c_int, *const Text) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> Text,
    log: (GetSize, GetBytes),
    cubin: (GetSize, GetBytes),
    _library: Library,
    _builtins: Vec<Library>,
}

fn pointers(texts: &[CString]) -> Vec<Text> {
    texts.iter().map(|text| text.as_ptr()).collect()
}

fn c_strings<'a>(source: &Source, texts: impl Iterator<Item = &'a str>) -> Result<Vec<CString>> {
    texts.map(|text| CString::new(text).map_err(|error| source.compile_error(error))).collect()
}

impl Nvrtc {
    pub(super) fn load(path: &Path) -> std::result::Result<Self, libloading::Error> {
        // SAFETY: these are NVIDIA's libraries, and each type is the one that nvrtc.h declares.
        // The function pointers live no longer than the library, which is stored beside them.
        unsafe {
            let library = Library::new(path)?;
            let version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int =
                *library.get(b"nvrtcVersion\0")?;
            let (mut major, mut minor) = (0, 0);
            version(&mut major, &mut minor);
            let count: unsafe extern "C" fn(*mut c_int) -> c_int =
                *library.get(b"nvrtcGetNumSupportedArchs\0")?;
            let list: unsafe extern "C" fn(*mut c_int) -> c_int =
                *library.get(b"nvrtcGetSupportedArchs\0")?;
            let mut targets = 0;
            count(&mut targets);
            let mut targets = vec![0; targets as usize];
            list(targets.as_mut_ptr());
            let builtins = search::builtins_beside(path);
            Ok(Self {
                info: NvrtcInfo { path: path.into(), version: (major as u32, minor as u32) },
                targets: targets.into_iter().map(|sm| (sm as u32 / 10, sm as u32 % 10)).collect(),
                create: *library.get(b"nvrtcCreateProgram\0")?,
                compile: *library.get(b"nvrtcCompileProgram\0")?,
                destroy: *library.get(b"nvrtcDestroyProgram\0")?,
                describe: *library.get(b"nvrtcGetErrorString\0")?,
                log: (
                    *library.get(b"nvrtcGetProgramLogSize\0")?,
                    *library.get(b"nvrtcGetProgramLog\0")?,
                ),
                cubin: (*library.get(b"nvrtcGetCUBINSize\0")?, *library.get(b"nvrtcGetCUBIN\0")?),
                _library: library,
                _builtins: builtins.iter().filter_map(|path| Library::new(path).ok()).collect(),
            })
        }
    }

    pub(super) fn compile(&self, source: &Source, options: &[String]) -> Result<Vec<u8>> {
        let main = c_strings(source, [source.text.as_str(), "kernel.cu"].into_iter())?;
        let paths = c_strings(source, source.headers.iter().map(|header| header.0))?;
        let contents = c_strings(source, source.headers.iter().map(|header| header.1))?;
        let options = c_strings(source, options.iter().map(String::as_str))?;
        let mut program = ptr::null_mut();
        // SAFETY: every string ends in NUL and outlives the program, and the counts are the arrays'
        // lengths. The program is used only between its creation and its destruction.
        let cubin = unsafe {
            self.check((self.create)(
                &mut program,
                main[0].as_ptr(),
                main[1].as_ptr(),
                paths.len() as c_int,
                pointers(&contents).as_ptr(),
                pointers(&paths).as_ptr(),
            ))
            .map_err(|cause| source.compile_error(cause))?;
            let code = (self.compile)(program, options.len() as c_int, pointers(&options).as_ptr());
            let cubin = self.check(code).and_then(|()| self.fetch(program, self.cubin));
            let cubin = cubin.map_err(|cause| {
                let log = self.fetch(program, self.log).unwrap_or_default();
                format!("{}{cause}", String::from_utf8_lossy(&log).trim_end_matches('\0'))
            });
            (self.destroy)(&mut program);
            cubin
        };
        cubin.map_err(|log| source.compile_error(log))
    }

    /// # Safety
    /// `program` must be live, and the two functions must describe the same bytes.
    unsafe fn fetch(
        &self,
        program: Program,
        (get_size, get_bytes): (GetSize, GetBytes),
    ) -> std::result::Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the program is live.
        self.check(unsafe { get_size(program, &mut size) })?;
        let mut bytes = vec![0; size];
        // SAFETY: the buffer has the size that NVRTC asked for.
        self.check(unsafe { get_bytes(program, bytes.as_mut_ptr().cast()) })?;
        Ok(bytes)
    }

    fn check(&self, code: c_int) -> std::result::Result<(), String> {
        if code == 0 {
            return Ok(());
        }
        // SAFETY: NVRTC returns a static string for every code, known or not.
        let cause = unsafe { CStr::from_ptr((self.describe)(code)) }.to_string_lossy();
        let (major, minor) = self.info.version;
        Err(format!("{cause} (NVRTC {major}.{minor})"))
    }
}
