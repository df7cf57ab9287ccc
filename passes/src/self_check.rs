//! Catching the step that breaks a module: debug builds verify after each pass and for each image.

use kerf_ir::Module;

/// In a debug build, verifies what each step makes of a valid input. In a release build it is free.
#[derive(Clone, Copy, Debug)]
pub struct SelfCheck {
    is_on: bool,
}

impl SelfCheck {
    /// No step is to blame for an input that is invalid already.
    pub fn of_input(module: &Module) -> Self {
        Self { is_on: cfg!(debug_assertions) && module.verify().is_ok() }
    }

    /// Panics, with the name of the step, if the module is no longer valid.
    #[track_caller]
    pub fn after(self, step: &str, module: &Module) {
        if self.is_on
            && let Err(error) = module.verify()
        {
            panic!("{step} broke the module: {error}");
        }
    }
}
