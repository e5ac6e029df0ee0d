//! The host addresses by which a program names its kernels and variables.
//!
//! Several modules register one address for a template or inline definition that each of them holds. The first serves
//! until its library is unloaded.

use super::{Function, Module};
use crate::device::Device;
use crate::lock::{self, RwLock};
use crate::{Error, Result};
use rosehip_abi::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::sync::Arc;

type ByAddress<T> = RwLock<FxHashMap<usize, SmallVec<[T; 1]>>, { lock::REGISTRY }>;

static FUNCTIONS: ByAddress<Arc<Function>> = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));
static VARIABLES: ByAddress<Variable> = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));

#[derive(Clone)]
struct Variable {
    module: Arc<Module>,
    name: Arc<str>,
    is_texture: bool,
}

pub fn register_function(module: Arc<Module>, address: usize, name: &str) {
    FUNCTIONS.write().entry(address).or_default().push(Function::new(module, name, address));
}

pub fn register_variable(module: Arc<Module>, address: usize, name: &str) {
    VARIABLES.write().entry(address).or_default().push(Variable { module, name: name.into(), is_texture: false });
}

pub fn register_texture(module: Arc<Module>, address: usize, name: &str) {
    VARIABLES.write().entry(address).or_default().push(Variable { module, name: name.into(), is_texture: true });
}

/// Host code reaches a managed variable through `pointer`, so its memory cannot wait for first use.
pub fn register_managed(module: Arc<Module>, pointer: Out<*mut c_void>, initial: &[u8], name: &str) -> Result {
    let address = module.add_managed(name, initial, initial.len())?;
    register_variable(module.clone(), pointer.address(), name);
    register_variable(module, address, name);
    pointer.set(address as *mut c_void)
}

pub fn function(address: usize) -> Option<Arc<Function>> {
    FUNCTIONS.read().get(&address)?.first().cloned()
}

pub(crate) fn is_symbol(address: usize) -> bool {
    VARIABLES.read().contains_key(&address)
}

/// The address and size on a device of the variable that the host knows by `address`.
pub fn symbol(device: &'static Device, address: usize) -> Result<(usize, usize)> {
    let variable = VARIABLES.read().get(&address).and_then(|all| all.first().cloned());
    let variable = variable.ok_or(Error::new(hipErrorInvalidSymbol, "that is not a device variable"))?;
    variable.module.global(device, &variable.name).map_err(|error| match error.code {
        hipErrorNotFound => error.with_code(hipErrorInvalidSymbol),
        _ => error,
    })
}

/// The addresses of a texture reference's copies on a device, or `None` if `address` is not one.
pub fn texture_variables(device: &'static Device, address: usize) -> Option<Vec<usize>> {
    let all = VARIABLES.read().get(&address).filter(|all| all.iter().all(|variable| variable.is_texture))?.clone();
    Some(all.iter().filter_map(|variable| Some(variable.module.global(device, &variable.name).ok()?.0)).collect())
}

pub fn texture_named(module: &Arc<Module>, name: &str) -> Option<usize> {
    let is_it =
        |variable: &Variable| variable.is_texture && Arc::ptr_eq(&variable.module, module) && *variable.name == *name;
    VARIABLES.read().iter().find(|(_, all)| all.iter().any(is_it)).map(|(&address, _)| address)
}

/// Returns the functions that it removes.
pub fn forget(module: &Module) -> Vec<Arc<Function>> {
    let mut functions = Vec::new();
    FUNCTIONS.write().retain(|_, all| {
        let is_its = |function: &Arc<Function>| std::ptr::eq(&*function.module, module);
        functions.extend(all.iter().filter(|function| is_its(function)).cloned());
        all.retain(|function| !is_its(function));
        !all.is_empty()
    });
    VARIABLES.write().retain(|_, all| {
        all.retain(|variable| !std::ptr::eq(&*variable.module, module));
        !all.is_empty()
    });
    functions
}
