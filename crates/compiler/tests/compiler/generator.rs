//! Seeded random programs whose behaviour C defines, given wrapping signed arithmetic.

use hushgrid_circuit::testing::Dice;

use crate::support::around;

const TYPES: [&str; 9] = [
    "bool", "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t",
    "uint64_t",
];
const CONSTANTS: [&str; 10] = ["0", "1", "2", "k", "7", "-1", "255", "100u", "0x80000000", "-5L"];
const COUNTERS: [&str; 2] = ["i", "j"];

struct Generator {
    dice: Dice,
    /// Loops around the statement in hand. Their counters run from 1 to 6 at most.
    loops: usize,
}

/// The statements are in a function that is called again and again: on moving pointers, which may
/// overlap, and after a known global has changed.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { dice: Dice(seed), loops: 0 };
    let [p, q, t, x, y, z, r] = [(); 7].map(|()| generator.pick(&TYPES));
    let body = String::from_iter((0..2).map(|_| generator.statement(3))) + &generator.near_miss();
    let real = generator.pick(&["float", "float", "double"]);
    let [low, high] = [(); 2].map(|()| 1 + generator.dice.below(31));
    let definitions = format!(
        "static {r} clamp({x} v, {y} low) {{ if (v < low) return low; if (v > 90) return 90; return v; }}\n\
         static {r} scale({x} v, {y} by) {{ return v * by; }}\n\
         static void bump({p} *to, {z} by) {{ if (by & 1) return; *to += by; }}\n\
         static int order(const void *x, const void *y) {{ return (*({q} *)x & 3) - (*({q} *)y & 3); }}\n\
         static int cut({real} v) {{ return v > -1e9 && v < 1e9 ? (int)v : v != v; }}\n\
         static struct {{ int low : {low}; unsigned high : {high}; }} s;\n\
         static int k, used; static {real} f; static {p} list[40]; static {x} x; static {y} y; static {z} z;\n\
         static void work(int n, {t} t[n][n], {p} *p, {q} *q) {{\n{body}done:; }}"
    );
    let calls = (0..[1, 1, 4, 5][generator.dice.below(4)]).map(|_| {
        let overlaps = p == q && generator.dice.below(3) == 0;
        let (change, by) =
            (generator.pick(&["", "", "", "k++;", "if (b[9] & 1)"]), generator.dice.below(3));
        format!("{change} work(n, t, p + {by}, {});\n", if overlaps { "p + 1" } else { "q" })
    });
    let statements = format!(
        "int n = 8; {p} p[10]; {q} q[8]; {t} t[n][n]; memset(list, 0, sizeof list);\n\
         x = a[8], y = b[8], z = used = s.high = 0, k = 2, f = (int8_t)a[9], s.low = b[9];\n\
         for (int i = 0; i < 10; i++) {{ p[i] = a[i]; q[i & 7] = b[i]; }}\n\
         for (int i = 0; i < 64; i++) t[i / 8][i % 8] = a[8 + i / 8] >> i % 8;\n{}\
         for (int i = 0; i < 8; i++) out[i] = p[i] ^ (uint64_t)q[i] << 7 ^ (uint64_t)p[i + 2] << 11;\n\
         out[8] = x; out[9] = y; out[10] = z; out[11] = t[6][6]; out[12] = t[6][2]; out[13] = t[3][6];\n\
         for (int i = 0; i < 12; i++) out[14] = 3 * out[14] + list[i];\n\
         out[15] = cut(64 * f) + used + s.low + s.high;",
        String::from_iter(calls)
    );
    around(&definitions, &statements)
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.dice.below(choices.len())]
    }

    fn index(&mut self, counter: usize) -> String {
        match self.dice.below(12) {
            0 => format!("{} & 7", self.pick(&["x", "y", "z"])),
            2.. if self.loops > 0 => {
                format!(
                    "{}{}",
                    COUNTERS[counter.min(self.loops - 1)],
                    self.pick(&["", "", "", " - 1", " - 1", " + 1"])
                )
            }
            _ => self.dice.below(8).to_string(),
        }
    }

    fn place(&mut self) -> String {
        match self.dice.below(7) {
            6 => self.pick(&["s.low", "s.high"]).into(),
            0 | 1 => self.pick(&["x", "y", "z"]).into(),
            2 => format!("p[{}]", self.index(0)),
            3 => format!("q[{}]", self.index(1)),
            _ => format!("t[{}][{}]", self.index(0), self.index(1)),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return match self.dice.below(7) {
                0 => format!("({})", self.pick(&CONSTANTS)),
                1 if self.loops > 0 => COUNTERS[self.dice.below(self.loops)].into(),
                _ => self.place(),
            };
        }
        let [a, b, c] = [(); 3].map(|()| {
            let depth = self.dice.below(depth);
            self.expression(depth)
        });
        match self.dice.below(19) {
            16 => format!(
                "cut({} {} (int16_t){a})",
                self.pick(&["f", "-f", "0.375f", "floorf(f)"]),
                self.pick(&["+", "-", "*", "/", "<", ">="])
            ),
            17 => format!("({c} ? clamp : scale)({a}, {b})"),
            18 => {
                format!("__builtin_{}({a} | 1)", self.pick(&["popcount", "clz", "ctzl", "bswap32"]))
            }
            0 => format!("({}{a})", self.pick(&["-", "~", "!", "+"])),
            1 => format!("(({}){a})", self.pick(&TYPES)),
            2 => format!("({a} ? {b} : {c})"),
            3 => format!("({a} {} {b} ? {a} : {b})", self.pick(&["<", ">", "<=", ">="])),
            4 => format!("({a} {} ({b} & 31))", self.pick(&["<<", ">>"])),
            5 => format!("({b} == 0 || {b} == -1 ? {a} : {a} {} {b})", self.pick(&["/", "%"])),
            6 => format!("clamp({a}, {b})"),
            7 | 8 => {
                format!("({a} {} {b})", self.pick(&["<", "<=", ">", ">=", "==", "!=", "&&", "||"]))
            }
            _ => format!("({a} {} {b})", self.pick(&["+", "+", "-", "-", "*", "&", "|", "^"])),
        }
    }

    /// A reduction or a recurrence, often with one change that spoils it.
    fn near_miss(&mut self) -> String {
        let [op, other] = [(); 2].map(|()| self.pick(&["+", "+", "-", "*", "^", "|", "&"]));
        let [first, second] = [(); 2].map(|()| {
            self.pick(&[
                "p[i]",
                "q[j]",
                "x",
                "k",
                "i",
                "j",
                "t[i][j]",
                "t[i - 1][j]",
                "t[i - 1][j - 1]",
            ])
        });
        let cast = self.pick(&TYPES);
        let body = match self.dice.below(5) {
            0 => format!("z = z {op} {first} {other} {second};"),
            1 => format!("if ({first} < {second}) z = ({cast})z {op} q[j];"),
            2 => format!(
                "{cast} v = {first} {op} {second}; if (v {} y) y = v;",
                self.pick(&["<", ">="])
            ),
            _ => format!(
                "t[i][j] = (t[i][j - 1] {op} {first}) {other} ({cast})(t[i - 1][j] + {second});"
            ),
        };
        let after_row =
            self.pick(&["", "", "", "p[i] = t[i][6];", "t[i + 1][0] = t[i][6];", "x ^= z;"]);
        format!(
            "for (int i = 1; i < 7; i++) {{ for (int j = 1; j < 7; j++) {{ {body} }} {after_row} }}\n"
        )
    }

    fn statement(&mut self, depth: usize) -> String {
        let (place, value) = (self.place(), self.expression(2));
        if self.dice.below(6) == 0 {
            return match self.dice.below(7) {
                0 => format!("if (({value}) % 8 == 3) goto done;\n"),
                1 if self.loops == 0 => "qsort(q, 5, sizeof *q, order);\n".into(),
                2 => format!("memmove(p + {}, p + 1, 3 * sizeof *p);\n", self.dice.below(3)),
                3 => format!("f {}= (int8_t){value};\n", self.pick(&["+", "*", "-"])),
                _ => format!("if ({value} & 1 && used < 40) list[used++] = {place};\n"),
            };
        }
        match self.dice.below(if depth == 0 { 6 } else { 16 }) {
            0 | 1 => format!("{place} = {value};\n"),
            2..=4 => {
                format!("{place} {}= {value};\n", self.pick(&["+", "+", "-", "*", "^", "|", "&"]))
            }
            5 if self.loops > 0 => format!("if ({value}) {};\n", self.pick(&["break", "continue"])),
            5 => format!("bump(&p[{}], {value});\n", self.index(0)),
            6 => format!("if ({value}) {{ {} }}\n", self.statement(depth - 1)),
            7 => format!(
                "if ({value}) {{ {} }} else {{ {} }}\n",
                self.statement(depth - 1),
                self.statement(0)
            ),
            8 => {
                let [a, b, c] = [(); 3].map(|()| self.statement(0));
                format!("switch ({value} & 3) {{ case 0: {a} default: {b} break; case 2: {c} }}\n")
            }
            _ if self.loops < COUNTERS.len() => {
                let (counter, end) =
                    (COUNTERS[self.loops], self.pick(&["7", "7", "7", "6", "(x & 7)"]));
                self.loops += 1;
                let body = String::from_iter(
                    (0..1 + self.dice.below(3) / 2).map(|_| self.statement(depth - 1)),
                );
                self.loops -= 1;
                format!("for (int {counter} = 1; {counter} < {end}; {counter}++) {{\n{body}}}\n")
            }
            _ => format!("t[i][j] = {value} + t[i - 1][j] - t[i][j - 1];\n"),
        }
    }
}
