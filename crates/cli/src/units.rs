//! Numbers for people to read.

/// Three significant digits and an SI prefix, ready for a unit to follow: `12.3 M`, `450 µ`, `7.00 `.
pub fn with_prefix(value: f64) -> String {
    let (scaled, prefix) = scale(value);
    let decimals = [99.95, 9.995].iter().filter(|&&limit| scaled < limit).count();
    format!("{scaled:.decimals$} {prefix}")
}

/// What a run's traffic will cost, for the notice before a long one.
pub fn traffic_forecast(bytes: u64) -> String {
    let (size, seconds) = (with_prefix(bytes as f64), (bytes as f64 * 8e-9).ceil());
    format!("{size}B will cross the link, which takes {seconds} s at 1 Gbit/s")
}

/// The value divided by a power of 1000, and that power's prefix.
pub fn scale(value: f64) -> (f64, &'static str) {
    const PREFIXES: [(f64, &str); 8] = [
        (1e12, "T"),
        (1e9, "G"),
        (1e6, "M"),
        (1e3, "k"),
        (1.0, ""),
        (1e-3, "m"),
        (1e-6, "µ"),
        (1e-9, "n"),
    ];
    // 999.7 rounds to 1.00 k.
    let fitting = PREFIXES.into_iter().find(|(factor, _)| value >= factor * 0.9995);
    fitting.map_or((value, ""), |(factor, prefix)| (value / factor, prefix))
}
