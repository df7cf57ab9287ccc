//! Generated modules give a refusal or a module, never a panic.

use std::ops::Range;

use fastrand::Rng;
use kerf_ir::Module;
use kerf_spirv::{Options, translate};

use crate::disassembly::disassembly;
use crate::validation;

const INTEGERS: &[&str] =
    &["i1", "i8", "i16", "i32", "i32", "i64", "i24", "<4 x i32>", "<8 x i1>", "<3 x i8>"];
const FLOATS: &[&str] = &["half", "float", "float", "double", "<4 x float>", "<2 x double>"];
const POINTERS: &[&str] =
    &["ptr", "ptr addrspace(1)", "ptr addrspace(2)", "ptr addrspace(3)", "ptr addrspace(4)"];
const OTHERS: &[&str] = &["%S", "[2 x ptr]", "{}", "target(\"spirv.Event\")"];

/// `I`, `F`, `P` and `T` stand for one integer, float, pointer and any type, and `Q` and `U` for
/// another pointer and type. `$` before one is a value of it, and `=` gives the result's type.
const TEMPLATES: &[&str] = &[
    "I = add nsw I $I, $I",
    "I = lshr I $I, $I",
    "I = srem I $I, $I",
    "F = fadd reassoc F $F, $F",
    "T = select i1 $B, T $T, T $T",
    "T = freeze T $T",
    "V = icmp sle I $I, $I",
    "V = icmp ult P $P, $P",
    "V = icmp ne P $P, $P",
    "V = fcmp ord F $F, $F",
    "U = bitcast T $T to U",
    "U = trunc I $I to U",
    "U = sext I $I to U",
    "U = uitofp I $I to U",
    "I = fptosi F $F to I",
    "I = ptrtoint P $P to I",
    "P = inttoptr I $I to P",
    "Q = addrspacecast P $P to Q",
    "T = load T, P $P, align 4",
    "- store volatile T $T, P $P, align 2",
    "P = getelementptr T, P $P, I $I",
    "P = getelementptr inbounds %S, P $P, i64 0, i32 1, I $I",
    "V = alloca T, I $I",
    "T = atomicrmw xchg P $P, T $T seq_cst",
    "F = atomicrmw fsub P $P, F $F monotonic",
    "V = cmpxchg P $P, T $T, T $T acquire monotonic",
    "V = extractelement T $T, I $I",
    "V = shufflevector T $T, T $T, <2 x i32> <i32 1, i32 poison>",
    "%S = insertvalue %S zeroinitializer, ptr addrspace(4) @G, 0",
    "T = call T $P(U $U)",
    "I = call I @llvm.fshr(I $I, I $I, I $I)",
    "I = call I @llvm.bitreverse(I $I)",
    "I = call I @llvm.umax(I $I, I $I)",
    "I = call I @llvm.ctpop(I $I)",
    "I = call I @llvm.expect(I $I, I $I)",
    "F = call F @llvm.minimum(F $F, F $F)",
    "F = call afn F @llvm.log(F $F)",
    "V = call { F, F } @llvm.modf(F $F)",
    "- call void @llvm.memmove(P align 4 $P, Q $Q, I $I, i1 false)",
    "- call void @llvm.memset(P $P, i8 1, I $I, i1 true)",
    "- call void @llvm.memcpy(P align 2 $P, Q $Q, I $I, i1 false)",
    "T = call T @__spirv_GroupBroadcast_N(i32 2, T $T, I $I)",
    "T = call T @__spirv_GroupNonUniformShuffle_N(i32 3, T $T, I $I)",
    "T = call T @__spirv_AtomicLoad_N(P $P, i32 1, i32 16)",
    "U = call U @__spirv_IsNan_N(T $T)",
    "U = call U @__spirv_ConvertFToS_sat_rte_N(T $T)",
    "T = call T @__spirv_ocl_fract__N(T $T, P $P)",
    "T = call T @__spirv_ocl_select__N(T $T, T $T, I $I)",
    "T = call T @__spirv_ocl_vloadn__N(i64 0, P $P, i32 4)",
];

const GLOBALS: &str = "
    target triple = \"spir64\"
    %S = type { ptr addrspace(4), [3 x i16] }
    @g = addrspace(1) global %S { ptr addrspace(4) addrspacecast (ptr @f to ptr addrspace(4)), [3 x i16] undef }
    !0 = distinct !{!0, !{!\"llvm.loop.unroll.count\", i32 2}}
";

struct Generator {
    random: Rng,
    /// The values that dominate the present block, with their types.
    values: Vec<(&'static str, String)>,
    declarations: String,
    count: usize,
}

impl Generator {
    fn pick(&mut self, groups: &[&[&'static str]]) -> &'static str {
        let group = self.random.choice(groups).unwrap();
        self.random.choice(*group).unwrap()
    }

    fn value(&mut self, ty: &str) -> String {
        let mut known =
            Vec::from_iter(self.values.iter().filter(|value| value.0 == ty).map(|value| &*value.1));
        known.extend(["zeroinitializer", "undef"].iter().take(1 + usize::from(self.random.bool())));
        known.extend(["1"].iter().filter(|_| ty.starts_with('i')));
        known.extend(["@g"].iter().filter(|_| ty == "ptr addrspace(1)"));
        self.random.choice(known).unwrap().to_owned()
    }

    /// A line that may be ill-typed, and the type of its result if later lines may use that.
    fn line(&mut self) -> (String, Option<&'static str>) {
        const ALL: [&[&str]; 4] = [INTEGERS, FLOATS, POINTERS, OTHERS];
        let types = [
            ("I", self.pick(&[INTEGERS])),
            ("F", self.pick(&[FLOATS])),
            ("P", self.pick(&[POINTERS])),
            ("Q", self.pick(&[POINTERS])),
            ("T", self.pick(&ALL)),
            ("U", self.pick(&ALL)),
            ("B", "i1"),
        ];
        let type_of =
            |letter: &str| types.iter().find(|entry| entry.0 == letter).map(|entry| entry.1);
        let template = self.pick(&[TEMPLATES]);
        let (result, template) = template.split_once(' ').unwrap();
        self.count += 1;
        let mut line = if result == "-" { String::new() } else { format!("%v{} ", self.count) };
        for piece in template.split_inclusive([' ', ',', '(', ')']) {
            let word = piece.trim_end_matches([' ', ',', '(', ')']);
            line += &match word.strip_prefix('$').and_then(type_of) {
                Some(ty) => self.value(ty),
                None if word == "@G" => {
                    "addrspacecast (ptr addrspace(1) @g to ptr addrspace(4))".into()
                }
                None if word.starts_with("@__spirv") => format!("{word}{}", self.count),
                None => type_of(word).unwrap_or(word).to_owned(),
            };
            line += &piece[word.len()..];
        }
        (line, type_of(result))
    }

    /// Keeps only the lines that verify, and most of the time only those that are translated.
    fn instructions(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..self.random.usize(..6) {
            let (line, ty) = self.line();
            let name = line.split(['@', '(']).find(|part| part.starts_with("__spirv"));
            let declaration =
                name.map(|name| format!("declare void @{name}()\n")).unwrap_or_default();
            let params =
                Vec::from_iter(self.values.iter().map(|(ty, name)| format!("{ty} {name}")))
                    .join(", ");
            // With a vector as an index, an address is not of the template's type.
            let typed_use =
                ty.map(|ty| format!("freeze {ty} %v{}", self.count)).unwrap_or_default();
            let alone = format!(
                "{GLOBALS}{declaration}define void @f({params}) {{\n{line}\n{typed_use}\nret void }}"
            );
            let Some(module) = Module::parse(alone).ok().filter(|module| module.verify().is_ok())
            else {
                continue;
            };
            if translate(&module, &Options::sycl()).is_ok() || self.random.usize(..100) == 0 {
                self.values.extend(ty.map(|ty| (ty, format!("%v{}", self.count))));
                self.declarations += &declaration;
                text += &(line + "\n");
            }
        }
        text
    }

    /// Blocks with any edges among them, so loops may nest, share exits or have several ways in.
    fn function(&mut self) -> String {
        let count = self.random.usize(1..7);
        let mut targets = vec![vec![1]];
        for _ in 0..count {
            let edges = self.random.usize(..4);
            targets.push((0..edges).map(|_| self.random.usize(1..=count)).collect());
        }
        let mut text = format!(
            "define void @f(i1 %c, i8 %n, ptr %p) {{\nb0:\n{}br label %b1\n",
            self.instructions()
        );
        let in_entry = self.values.len();
        for block in 1..=count {
            self.values.truncate(in_entry);
            let ty = self.pick(&[INTEGERS, POINTERS]);
            let mut incoming = Vec::new();
            for (from, targets) in targets.iter().enumerate() {
                let entry = format!("[ {}, %b{from} ]", self.value(ty));
                incoming.extend(targets.iter().filter(|&&to| to == block).map(|_| entry.clone()));
            }
            text += &format!("b{block}:\n");
            if !incoming.is_empty() {
                text += &format!("%phi{block} = phi {ty} {}\n", incoming.join(", "));
                self.values.push((ty, format!("%phi{block}")));
            }
            text += &self.instructions();
            text += &match targets[block][..] {
                [to] => format!("br label %b{to}, !llvm.loop !0\n"),
                [yes, no] => format!("br i1 %c, label %b{yes}, label %b{no}, !llvm.loop !0\n"),
                [a, b, c] => format!(
                    "switch i8 %n, label %b{a} [ i8 1, label %b{b}  i8 -1, label %b{c} ], !llvm.loop !0\n"
                ),
                _ => "ret void\n".to_owned(),
            };
        }
        text + "}\ndefine spir_kernel void @k() { call void @f(i1 0, i8 0, ptr null) ret void }\n"
    }
}

/// Gives how many were translated.
fn translate_all(seeds: Range<u64>, check: impl Fn(&[u8], &str)) -> usize {
    let is_translated = |&seed: &u64| {
        let values = vec![("i1", "%c".into()), ("i8", "%n".into()), ("ptr", "%p".into())];
        let mut generator = Generator {
            random: Rng::with_seed(seed),
            values,
            declarations: String::new(),
            count: 0,
        };
        let function = generator.function();
        let text = format!("{GLOBALS}{}{function}", generator.declarations);
        crate::translated(&text).inspect(|bytes| check(bytes, &text)).is_ok()
    };
    seeds.filter(is_translated).count()
}

#[test]
fn a_module_is_refused_or_fits_the_grammar() {
    let count = translate_all(0..100, |bytes, text| {
        // `rspirv` reads no constant of an unusual width.
        if !text.contains("i24") {
            assert!(disassembly(bytes).contains("OpEntryPoint Kernel"), "{text}");
        }
    });
    assert!(count > 50, "only {count} were translated");
}

/// `KERF_SEEDS` says how many to try.
#[test]
#[ignore = "needs spirv-val"]
fn a_module_is_refused_or_valid() {
    std::env::var_os(validation::VALIDATOR).expect("a variable names spirv-val");
    let seeds = std::env::var("KERF_SEEDS").map_or(300, |count| count.parse().unwrap());
    translate_all(0..seeds, |bytes, text| {
        assert_eq!(validation::objection(bytes), None, "{text}");
    });
}
