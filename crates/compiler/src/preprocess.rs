//! Runs the system's C preprocessor, with this crate's headers in place of the system's.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use crate::library::HEADERS;
use crate::{Error, Options, Result, limits};

/// `-undef` keeps the machine's own macros out, so that both parties get the same circuit.
const FLAGS: [&str; 7] = ["-E", "-xc", "-std=c11", "-nostdinc", "-undef", "-w", "-D__HUSHGRID__"];

pub fn preprocess(path: &Path, text: &str, options: &Options) -> Result<String> {
    let about = |cause: String| Error(format!("{}: {cause}", path.display()));
    let output = run(preprocessor(), path, text, options)
        .map_err(|error| about(format!("cannot run the C preprocessor: {error}")))?;
    match output {
        Output::Text(text) => Ok(text),
        Output::Complaint(complaint) => Err(Error(complaint)),
        Output::TooLong => {
            Err(about(format!("it is over {} MiB after preprocessing", limits::SOURCE_BYTES >> 20)))
        }
        Output::TooSlow => Err(about(format!(
            "preprocessing took over {} seconds",
            limits::PREPROCESSOR_TIME.as_secs()
        ))),
    }
}

/// The shell's limits also bind what the compiler's driver starts, which killing it would not end.
fn preprocessor() -> Command {
    let (seconds, kilobytes) =
        (limits::PREPROCESSOR_TIME.as_secs(), limits::PREPROCESSOR_BYTES >> 10);
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(format!(
        "{{ ulimit -t {seconds}; ulimit -v {kilobytes}; }} 2>/dev/null; exec \"$0\" \"$@\""
    ));
    command.arg(std::env::var_os("HUSHGRID_CC").unwrap_or_else(|| "cc".into()));
    command
}

enum Output {
    Text(String),
    Complaint(String),
    TooLong,
    TooSlow,
}

/// The files that the preprocessor says it entered are inputs too, which no output may replace.
fn claim_headers(text: String) -> io::Result<String> {
    let entered = text.lines().filter_map(|line| line.strip_prefix("# 1 \"")?.strip_suffix("\" 1"));
    for header in entered {
        hushgrid_files::Claim::reading(Path::new(header)).map_err(io::Error::other)?;
    }
    Ok(text)
}

fn run(mut command: Command, path: &Path, text: &str, options: &Options) -> io::Result<Output> {
    let folder = tempfile::tempdir()?;
    let [headers, input, log] = ["include", "input", "log"].map(|name| folder.path().join(name));
    fs::create_dir(&headers)?;
    HEADERS.iter().try_for_each(|(name, text)| fs::write(headers.join(name), text))?;
    let quoted = path.display().to_string().replace('\\', "\\\\").replace('"', "\\\"");
    fs::write(&input, format!("#line 1 \"{}\"\n{text}\n", quoted.replace('\n', " ")))?;

    let home = path.parent().filter(|home| !home.as_os_str().is_empty()).unwrap_or(Path::new("."));
    command.args(FLAGS).arg("-iquote").arg(home);
    for folder in options.includes.iter().chain([&headers]) {
        command.arg("-I").arg(Path::new(".").join(folder));
    }
    command.args(options.defines.iter().map(|define| format!("-D{define}"))).arg(&input);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&log)?);
    let mut child = command.spawn()?;

    let (sender, receiver) = mpsc::channel();
    let mut pipe = child.stdout.take().expect("it is piped").take(limits::SOURCE_BYTES as u64 + 1);
    let reader = std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    });
    reader.inspect_err(|_| _ = child.kill().and_then(|()| child.wait()))?;
    let bytes = receiver.recv_timeout(limits::PREPROCESSOR_TIME).ok().transpose()?;
    let tidy = |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        let text = text.replace(&*input.to_string_lossy(), "<source>");
        text.replace(&format!("{}/", headers.display()), "")
    };
    match bytes {
        Some(bytes) if bytes.len() <= limits::SOURCE_BYTES => {
            match child.wait()?.code() {
                Some(0) => return claim_headers(tidy(&bytes)).map(Output::Text),
                // The shell's codes for a program that it cannot find or start.
                Some(126 | 127) => {
                    return Err(io::Error::other("install gcc or clang, or set HUSHGRID_CC"));
                }
                _ => {}
            }
            let mut complaint = Vec::new();
            File::open(&log)?.take(2000).read_to_end(&mut complaint)?;
            Ok(Output::Complaint(tidy(&complaint).trim_end().to_owned()))
        }
        _ => {
            child.kill()?;
            child.wait()?;
            Ok(if bytes.is_some() { Output::TooLong } else { Output::TooSlow })
        }
    }
}
