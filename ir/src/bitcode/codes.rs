//! The numbers of blocks and records.

pub(super) const MAGIC: &[u8] = b"BC\xC0\xDE";
pub(super) const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

/// By their number in a variable's record, less one.
pub(super) const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

/// Blocks.
pub(super) mod block {
    pub const INFO: u32 = 0;
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTE_LISTS: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const IDENTIFICATION: u32 = 13;
    pub const VALUE_NAMES: u32 = 14;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const USE_LISTS: u32 = 18;
    pub const SUMMARY: u32 = 20;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const ATTACHMENT_KINDS: u32 = 22;
    pub const STRINGS: u32 = 23;
    pub const FULL_SUMMARY: u32 = 24;
    pub const SYNC_SCOPES: u32 = 26;

    pub fn name(id: u32) -> &'static str {
        match id {
            INFO => "block info",
            MODULE => "module",
            ATTRIBUTE_LISTS | ATTRIBUTE_GROUPS => "attribute",
            CONSTANTS => "constants",
            FUNCTION => "function",
            VALUE_NAMES => "symbol table",
            METADATA | ATTACHMENTS | ATTACHMENT_KINDS => "metadata",
            TYPES => "type",
            _ => "enclosing",
        }
    }
}

/// Records of the module block.
pub(super) mod module {
    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const DATA_LAYOUT: u32 = 3;
    pub const ASSEMBLY: u32 = 4;
    pub const SECTION: u32 = 5;
    pub const VARIABLE: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const GC: u32 = 11;
    pub const COMDAT: u32 = 12;
    pub const NAMES_OFFSET: u32 = 13;
    pub const ALIAS: u32 = 14;
    pub const SOURCE_FILENAME: u32 = 16;
    pub const HASH: u32 = 17;
    pub const IFUNC: u32 = 18;
    pub const ASSEMBLY_PROPERTY: u32 = 19;
    pub const GUIDS: u32 = 20;
}

/// Records of the blocks that have only one or two kinds.
pub(super) mod single {
    pub const PRODUCER: u32 = 1;
    pub const EPOCH: u32 = 2;
    pub const ATTRIBUTE_LIST: u32 = 2;
    pub const ATTRIBUTE_GROUP: u32 = 3;
    pub const VALUE_NAME: u32 = 1;
    pub const BLOCK_NAME: u32 = 2;
    pub const BUNDLE_TAG: u32 = 1;
    pub const SYNC_SCOPE: u32 = 1;
    pub const BLOB: u32 = 1;
    pub const SET_BLOCK: u32 = 1;
}

/// How an attribute in a group starts.
pub(super) mod attribute {
    pub const WORD: u32 = 0;
    pub const INT: u32 = 1;
    pub const KEY: u32 = 3;
    pub const KEY_VALUE: u32 = 4;
    pub const NO_TYPE: u32 = 5;
    pub const TYPE: u32 = 6;
    pub const RANGE: u32 = 7;
    pub const RANGES: u32 = 8;
}

/// Records of the type block. Floats have theirs in [`FloatKind`](crate::FloatKind).
pub(super) mod ty {
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const LABEL: u32 = 5;
    pub const OPAQUE: u32 = 6;
    pub const INT: u32 = 7;
    pub const TYPED_POINTER: u32 = 8;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const METADATA: u32 = 16;
    pub const X86_MMX: u32 = 17;
    pub const STRUCT: u32 = 18;
    pub const NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
    pub const TOKEN: u32 = 22;
    pub const X86_AMX: u32 = 24;
    pub const POINTER: u32 = 25;
    pub const TARGET: u32 = 26;
    pub const BYTE: u32 = 27;
}

/// Records of a constants block.
pub(super) mod constant {
    pub const SET_TYPE: u32 = 1;
    pub const ZERO: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INT: u32 = 4;
    pub const WIDE_INT: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const C_STRING: u32 = 9;
    pub const BINARY: u32 = 10;
    pub const CAST: u32 = 11;
    pub const OLD_GEP: u32 = 12;
    pub const SELECT: u32 = 13;
    pub const EXTRACT_ELEMENT: u32 = 14;
    pub const INSERT_ELEMENT: u32 = 15;
    pub const SHUFFLE: u32 = 16;
    pub const COMPARE: u32 = 17;
    pub const RESIZING_SHUFFLE: u32 = 19;
    pub const OLD_INBOUNDS_GEP: u32 = 20;
    pub const BLOCK_ADDRESS: u32 = 21;
    pub const DATA: u32 = 22;
    pub const OLD_INRANGE_GEP: u32 = 24;
    pub const UNARY: u32 = 25;
    pub const POISON: u32 = 26;
    pub const DSO_LOCAL_EQUIVALENT: u32 = 27;
    pub const NO_CFI: u32 = 29;
    pub const ASSEMBLY: u32 = 30;
    pub const INRANGE_GEP: u32 = 31;
    pub const GEP: u32 = 32;
    pub const PTRAUTH: u32 = 33;
    pub const LONG_PTRAUTH: u32 = 34;
    pub const BYTE: u32 = 35;
    pub const WIDE_BYTE: u32 = 36;
}

/// Records of the metadata blocks. Debug-info nodes have theirs in their schemas.
pub(super) mod metadata {
    pub const VALUE: u32 = 2;
    pub const TUPLE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_TUPLE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const NAMED: u32 = 10;
    pub const ATTACHMENT: u32 = 11;
    pub const STRINGS: u32 = 35;
    pub const GLOBAL_ATTACHMENT: u32 = 36;
    pub const INDEX_OFFSET: u32 = 38;
    pub const INDEX: u32 = 39;
    pub const ARG_LIST: u32 = 46;
}

/// Records of a function block.
pub(super) mod inst {
    pub const BLOCK_COUNT: u32 = 1;
    pub const BINARY: u32 = 2;
    pub const CAST: u32 = 3;
    pub const EXTRACT_ELEMENT: u32 = 6;
    pub const INSERT_ELEMENT: u32 = 7;
    pub const SHUFFLE: u32 = 8;
    pub const RET: u32 = 10;
    pub const BR: u32 = 11;
    pub const SWITCH: u32 = 12;
    pub const INVOKE: u32 = 13;
    pub const UNREACHABLE: u32 = 15;
    pub const PHI: u32 = 16;
    pub const ALLOCA: u32 = 19;
    pub const LOAD: u32 = 20;
    pub const VA_ARG: u32 = 23;
    pub const EXTRACT_VALUE: u32 = 26;
    pub const INSERT_VALUE: u32 = 27;
    pub const COMPARE: u32 = 28;
    pub const SELECT: u32 = 29;
    pub const INDIRECT_BR: u32 = 31;
    pub const SAME_LOCATION: u32 = 33;
    pub const CALL: u32 = 34;
    pub const LOCATION: u32 = 35;
    pub const FENCE: u32 = 36;
    pub const RESUME: u32 = 39;
    pub const ATOMIC_LOAD: u32 = 41;
    pub const GEP: u32 = 43;
    pub const STORE: u32 = 44;
    pub const ATOMIC_STORE: u32 = 45;
    pub const CMPXCHG: u32 = 46;
    pub const LANDING_PAD: u32 = 47;
    pub const CLEANUP_RET: u32 = 48;
    pub const CATCH_RET: u32 = 49;
    pub const CATCH_PAD: u32 = 50;
    pub const CLEANUP_PAD: u32 = 51;
    pub const CATCH_SWITCH: u32 = 52;
    pub const BUNDLE: u32 = 55;
    pub const UNARY: u32 = 56;
    pub const CALL_BR: u32 = 57;
    pub const FREEZE: u32 = 58;
    pub const ATOMIC_RMW: u32 = 59;
    pub const BLOCK_ADDRESS_USERS: u32 = 60;
    pub const SIMPLE_DEBUG_VALUE: u32 = 64;

    /// Each debug record: its name, its code, and by slot the position of that operand in the text.
    pub const DEBUG_RECORDS: [(&str, u32, &[usize]); 5] = [
        ("dbg_value", 61, &[3, 1, 2, 0]),
        ("dbg_declare", 62, &[3, 1, 2, 0]),
        ("dbg_assign", 63, &[6, 1, 2, 0, 3, 5, 4]),
        ("dbg_label", 65, &[1, 0]),
        ("dbg_declare_value", 66, &[3, 1, 2, 0]),
    ];

    /// Bits of a call's second slot, whose bits 1 to 10 are the convention.
    pub const CALL_HAS_TYPE: u64 = 1 << 15;
    pub const CALL_HAS_FLAGS: u64 = 1 << 17;
    pub const INVOKE_HAS_TYPE: u64 = 1 << 13;
    pub const ALLOCA_HAS_TYPE: u64 = 1 << 6;
    /// Is added to the operation of an `atomicrmw`.
    pub const RMW_IS_ELEMENTWISE: u64 = 1 << 5;
    /// Stands before metadata in an operand bundle.
    pub const BUNDLED_METADATA: u64 = 0x8000_0000;
}
