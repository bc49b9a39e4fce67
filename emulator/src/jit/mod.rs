//! Turns functions in Cranelift's IR into code that the host can run, for both processors.
#![allow(unsafe_code)]

#[cfg(test)]
mod usage;

use std::mem::ManuallyDrop;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

#[cfg(test)]
pub(crate) use usage::Usage;

/// Owns the code that it makes: none may run once it is dropped.
pub(crate) struct Jit {
    module: ManuallyDrop<JITModule>,
}

impl Jit {
    /// `None` unless the host is one of Cranelift's, with 64-bit pointers.
    pub(crate) fn new() -> Option<Self> {
        let mut flags = settings::builder();
        for (name, value) in [
            // The translation has done what optimisation would, and in less time.
            ("opt_level", "none"),
            ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
            ("unwind_info", "false"),
            // Cranelift's tail calls need them.
            ("preserve_frame_pointers", "true"),
            // A region's spills can take more than a page, and must not skip the stack's guard.
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder()
            .ok()?
            .finish(settings::Flags::new(flags))
            .ok()?;
        let wide = isa.pointer_bits() == 64;
        let builder = JITBuilder::with_isa(isa, default_libcall_names());
        wide.then(|| Self {
            module: ManuallyDrop::new(JITModule::new(builder)),
        })
    }

    /// The calling convention of `extern "C"`.
    pub(crate) fn host_convention(&self) -> CallConv {
        self.module.isa().default_call_conv()
    }

    pub(crate) fn target(&self) -> TargetFrontendConfig {
        self.module.target_config()
    }

    /// Compiles a function, and gives its address.
    pub(crate) fn define(&mut self, function: Function) -> Option<*mut u8> {
        let id = self
            .module
            .declare_anonymous_function(&function.signature)
            .ok()?;
        let mut context = Context::for_function(function);
        let defined = self.module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?} in {}", context.func);
        defined.ok()?;
        self.module.finalize_definitions().ok()?;
        #[cfg(test)]
        Usage::count_function(false);
        Some(self.module.get_finalized_function(id).cast_mut())
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: code runs only while its owner is borrowed, and the module is not used again.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}
