//! Turns functions in Cranelift's IR into code that the host can run, for both processors.
#![allow(unsafe_code)]

mod memory;
#[cfg(test)]
mod usage;

use std::mem::ManuallyDrop;

use cranelift_codegen::Context;
use cranelift_codegen::isa::CallConv;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use memory::PackedMemory;
#[cfg(test)]
pub(crate) use usage::Usage;

/// Owns the code that it makes: none may run once it is dropped.
pub(crate) struct Jit {
    module: ManuallyDrop<JITModule>,
}

impl Jit {
    /// `None` unless the host is one of Cranelift's, with 64-bit pointers. A portable one does not
    /// pack its code, even on a host that could.
    pub(crate) fn new(is_portable: bool) -> Option<Self> {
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
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        if !is_portable && let Some(memory) = PackedMemory::new() {
            builder.memory_provider(Box::new(memory));
        }
        wide.then(|| Self {
            module: ManuallyDrop::new(JITModule::new(builder)),
        })
    }

    /// The calling convention of `extern "C"`.
    pub(crate) fn host_convention(&self) -> CallConv {
        self.module.isa().default_call_conv()
    }

    /// Installs the context's function, and clears the context. Cranelift compiles it, unless its
    /// `code` is given.
    pub(crate) fn define(
        &mut self,
        context: &mut Context,
        code: Option<Vec<u8>>,
    ) -> Option<*mut u8> {
        let signature = &context.func.signature;
        let id = self.module.declare_anonymous_function(signature).ok()?;
        let defined = match &code {
            Some(bytes) => self.module.define_function_bytes(id, 16, bytes, &[]),
            None => self.module.define_function(id, context),
        };
        debug_assert!(defined.is_ok(), "{defined:?} in {}", context.func);
        context.clear();
        defined.ok()?;
        self.module.finalize_definitions().ok()?;
        #[cfg(test)]
        Usage::count_function(code.is_some());
        Some(self.module.get_finalized_function(id).cast_mut())
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: code runs only while its owner is borrowed, and the module is not used again.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}
