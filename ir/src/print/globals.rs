//! The top of a module, and the headers of its globals.

use super::template::Printer;
use crate::model::module::UseListSubject;
use crate::{
    Align, Comdat, Global, GlobalId, GlobalKind, Linkage, Sanitizers, Symbol, Term, ThreadLocal,
    Visibility,
};

impl Printer<'_> {
    pub fn header(&mut self) {
        let module = self.module;
        // LLVM names the input file here, but a path would make equal modules differ.
        // All of LLVM's bitcode has a name, and it prints none for an empty one.
        let is_shown = |&name: &Symbol| name != Symbol::EMPTY || !module.is_from_bitcode();
        if let Some(name) = module.source_filename.filter(is_shown) {
            self.put("; ModuleID = '");
            self.symbol(name);
            self.put("'\n");
            self.string_line("source_filename = ", name);
        }
        for (lead, value) in
            [("target datalayout = ", module.data_layout), ("target triple = ", module.triple)]
        {
            if let Some(value) = value.filter(|&text| text != Symbol::EMPTY) {
                self.string_line(lead, value);
            }
        }
    }

    pub fn assembly_block(&mut self, (target, lines): (&[Term], &[Symbol])) {
        if target.is_empty() {
            return lines.iter().for_each(|&line| self.string_line("module asm ", line));
        }
        self.put("module asm(");
        self.terms(target, ", ");
        self.put(")\n");
        lines.iter().for_each(|&line| self.string_line("    ", line));
    }

    pub fn comdat_definition(&mut self, comdat: Comdat) {
        self.name("$", comdat.name);
        self.put(" = comdat ");
        self.put(comdat.kind.keyword());
        self.put("\n");
    }

    /// A space before each of the words from linkage to DLL storage.
    fn linkage(&mut self, global: &Global) {
        let is_external_variable = global.variable().is_some() && global.is_declaration();
        let words = [
            (global.linkage != Linkage::External || is_external_variable)
                .then(|| global.linkage.keyword()),
            (global.dso_local && !global.is_implicitly_dso_local()).then_some("dso_local"),
            (global.visibility != Visibility::Default).then(|| global.visibility.keyword()),
            global.dll_storage.map(|storage| storage.keyword()),
        ];
        for word in words.into_iter().flatten() {
            self.put(" ");
            self.put(word);
        }
    }

    fn data_head(&mut self, id: GlobalId, global: &Global) {
        self.global_name(id);
        self.put(" =");
        self.linkage(global);
        match global.thread_local {
            None => self.put(" "),
            Some(ThreadLocal::GeneralDynamic) => self.put(" thread_local "),
            Some(model) => self.put(&format!(" thread_local({}) ", model.keyword())),
        }
        global.unnamed_addr.inspect(|unnamed| self.word(unnamed.keyword()));
    }

    fn string_fields(&mut self, separator: &str, fields: &[(&str, Option<Symbol>)]) {
        for &(word, value) in fields {
            if let Some(value) = value {
                self.put(separator);
                self.word(word);
                self.string(value);
            }
        }
    }

    fn comdat_and_align(&mut self, separator: &str, global: &Global) {
        if let Some(comdat) = global.comdat {
            self.put(separator);
            self.put("comdat");
            if Some(comdat.name) != global.name() {
                self.name("($", comdat.name);
                self.put(")");
            }
        }
        self.alignment(separator, global.align);
    }

    pub fn alignment(&mut self, separator: &str, align: Option<Align>) {
        if let Some(align) = align {
            self.put(separator);
            self.put("align ");
            self.number(align.bytes());
        }
    }

    pub fn variable(&mut self, id: GlobalId) {
        let global = self.module.global(id);
        let Some(variable) = global.variable() else { return };
        self.data_head(id, global);
        if global.address_space != 0 {
            self.address_space(global.address_space);
            self.put(" ");
        }
        self.word_if(variable.externally_initialized, "externally_initialized");
        self.word(if variable.constant { "constant" } else { "global" });
        self.ty(variable.ty);
        if let Some(initializer) = variable.initializer {
            self.put(" ");
            self.constant(initializer);
        }
        self.string_fields(
            ", ",
            &[
                ("section", global.section),
                ("partition", global.partition),
                ("code_model", variable.code_model),
            ],
        );
        for (_, word) in
            Sanitizers::WORDS.iter().filter(|entry| variable.sanitizers.contains(entry.0))
        {
            self.put(", ");
            self.put(word);
        }
        self.comdat_and_align(", ", global);
        self.attachments(&global.attachments, ", ");
        self.group_reference(variable.attributes);
        self.put("\n");
    }

    pub fn alias(&mut self, id: GlobalId) {
        let global = self.module.global(id);
        let (keyword, ty, target) = match global.kind {
            GlobalKind::Alias(ty, target) => ("alias", ty, target),
            GlobalKind::IFunc(ty, resolver) => ("ifunc", ty, resolver),
            GlobalKind::Function(_) | GlobalKind::Variable(_) => return,
        };
        self.data_head(id, global);
        self.word(keyword);
        self.ty(ty);
        self.put(", ");
        match self.module.constant(target).kind {
            crate::ConstantKind::Expr(_) => self.constant(target),
            _ => self.typed_constant(target),
        }
        self.string_fields(", ", &[("partition", global.partition)]);
        self.attachments(&global.attachments, ", ");
        self.put("\n");
    }

    /// All of a declaration, or a definition up to its brace.
    pub fn function_header(&mut self, id: GlobalId) {
        let global = self.module.global(id);
        let Some(function) = global.function() else { return };
        let signature = self.module.signature(function.signature);
        let (result, params, variadic) = self.module.function_type(signature.ty);
        self.attribute_comment(signature.function);
        if function.body().is_some() {
            self.put("define");
        } else {
            self.put("declare");
            self.attachments(&global.attachments, " ");
        }
        self.linkage(global);
        self.convention(signature.convention);
        self.attributes(signature.result);
        self.put(" ");
        self.ty(result);
        self.put(" ");
        self.global_name(id);
        self.put("(");
        let mut unnamed = 0;
        self.list(params.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            printer.attributes(signature.param(index));
            if let Some(param) = function.body().and_then(|body| body.params.get(index)) {
                printer.put(" ");
                printer.local_name(param.name, unnamed);
                unnamed += u32::from(param.name.is_none());
            }
        });
        self.close_params(params.len(), variadic);

        if let Some(unnamed_addr) = global.unnamed_addr {
            self.put(" ");
            self.put(unnamed_addr.keyword());
        }
        self.code_address_space(global.address_space);
        self.group_reference(signature.function);
        self.string_fields(" ", &[("section", global.section), ("partition", global.partition)]);
        self.comdat_and_align(" ", global);
        if let Some(align) = global.preferred_align {
            self.put(&format!(" prefalign({})", align.bytes()));
        }
        self.string_fields(" ", &[("gc", function.gc)]);
        for (word, data) in [
            (" prefix ", function.prefix),
            (" prologue ", function.prologue),
            (" personality ", function.personality),
        ] {
            if let Some(data) = data {
                self.put(word);
                self.typed_constant(data);
            }
        }
        if function.body().is_some() {
            self.attachments(&global.attachments, " ");
            self.put(" {");
        }
        self.put("\n");
    }

    pub fn code_address_space(&mut self, space: u32) {
        if space != 0 || self.program_space != 0 {
            self.put(" ");
            self.address_space(space);
        }
    }

    /// The directives at the end of a function, or those outside all functions.
    pub fn use_list_orders(&mut self, function: Option<GlobalId>) {
        let orders = &self.module.use_list_orders;
        let first = orders.partition_point(|order| order.function() < function);
        for (index, order) in
            orders[first..].iter().take_while(|order| order.function() == function).enumerate()
        {
            if index == 0 {
                self.out.is_volatile = true;
                self.put("\n; uselistorder directives\n");
            }
            self.put(if function.is_some() { "  uselistorder" } else { "uselistorder" });
            match order.subject {
                UseListSubject::Value(value, _) => {
                    self.put(" ");
                    self.typed(value);
                }
                UseListSubject::Block(function, block) => {
                    self.put("_bb ");
                    self.global_name(function);
                    self.put(", ");
                    self.foreign_block(function, block);
                }
            }
            self.put(", ");
            self.braced(&order.indexes, false, |printer, &index| printer.number(index));
            self.put("\n");
        }
    }
}
