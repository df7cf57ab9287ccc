//! Which settings of a device compiler are known to read and write no file.
//!
//! A setting is a variable such as `IGC_EnableDPEmulation=1`, a line of `cl.cfg`, or a flag in `-igc_opts`.

use bstr::ByteSlice;

/// The starts of the names of the graphics compiler's flags that only steer its code.
const GPU_FAMILIES: [&str; 8] = [
    "IGC_Enable",
    "IGC_Disable",
    "IGC_Force",
    "IGC_FunctionControl",
    "IGC_TotalGRFNum",
    "IGC_OCLInlineThreshold",
    "IGC_SubroutineThreshold",
    "IGC_SetLoopUnrollThreshold",
];

const CPU_FAMILIES: [&str; 4] =
    ["CL_CONFIG_CPU_", "CL_CONFIG_USE_", "CL_CONFIG_TBB_", "CL_CONFIG_DEVICE"];

/// A name with one of these, in any letter case, is an exception in its family.
const WORDS_OF_FILES: &str = "asm binar cache debug dir dump elf file folder log metric option \
    output override path print profil report stats trace";

pub fn touches_no_file(name: &[u8], value: &[u8]) -> bool {
    let is_in = |families: &[&str]| {
        families.iter().any(|start| name.starts_with_str(start)) && !suggests_file(name)
    };
    let is_word =
        |words: &[&str]| words.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()));
    let is_number = value.iter().all(u8::is_ascii_digit) || is_word(&["true"]);
    let is_plain = value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte));
    is_word(&["", "0", "false"])
        || (is_in(&GPU_FAMILIES) && is_number)
        || (is_in(&CPU_FAMILIES) && is_plain)
}

fn suggests_file(name: &[u8]) -> bool {
    let name = name.to_ascii_lowercase();
    WORDS_OF_FILES.split(' ').any(|word| name.contains_str(word))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_known_families_with_plain_values_pass() {
        for (setting, expected) in [
            ("IGC_EnableDPEmulation=1", true),
            ("IGC_ShaderDumpEnable=0", true),
            ("CL_CONFIG_CPU_TARGET_ARCH=core-avx2", true),
            ("CL_CONFIG_DUMP_BIN=False", true),
            ("IGC_ShaderDumpEnable=1", false),
            ("IGC_EnableVISAOutput=1", false),
            ("IGC_EnableDebugging=1", false),
            ("IGC_EnableSomething=list.txt", false),
            ("IGC_SelectiveFunctionControl=1", false),
            ("CL_CONFIG_TBB_DLL_PATH=lib", false),
            ("NEOReadDebugKeys=1", false),
        ] {
            let (name, value) = setting.split_once('=').unwrap();
            assert_eq!(
                super::touches_no_file(name.as_bytes(), value.as_bytes()),
                expected,
                "{name}"
            );
        }
    }
}
