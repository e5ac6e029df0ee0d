//! The attributes of a stream, a launch or a kernel's node that only tune hardware. They are checked and remembered.

use super::{GREATEST_PRIORITY, LEAST_PRIORITY};
use crate::{Error, Result, ensure};
use rosehip_abi::*;

const UNKNOWN: &str = "there is no such attribute";

#[derive(Clone, Copy)]
pub struct Hints {
    pub priority: c_int,
    window: hipAccessPolicyWindow,
    policy: hipSynchronizationPolicy,
    domain: hipLaunchMemSyncDomain,
    domain_map: hipLaunchMemSyncDomainMap,
}

// SAFETY: the window's pointer is only handed back to the program, and never followed.
unsafe impl Send for Hints {}
// SAFETY: as above.
unsafe impl Sync for Hints {}

impl Hints {
    pub fn new(priority: c_int) -> Self {
        Self {
            priority,
            window: Default::default(),
            policy: hipSyncPolicyAuto,
            domain: hipLaunchMemSyncDomainDefault,
            domain_map: Default::default(),
        }
    }

    pub fn get(&self, attribute: hipLaunchAttributeID) -> Result<hipLaunchAttributeValue> {
        let mut value = hipLaunchAttributeValue::default();
        match attribute {
            hipLaunchAttributeAccessPolicyWindow => value.accessPolicyWindow = self.window,
            hipLaunchAttributeSynchronizationPolicy => value.syncPolicy = self.policy,
            hipLaunchAttributePriority => value.priority = self.priority,
            hipLaunchAttributeMemSyncDomainMap => value.memSyncDomainMap = self.domain_map,
            hipLaunchAttributeMemSyncDomain => value.memSyncDomain = self.domain,
            _ => return Err(Error::invalid(UNKNOWN)),
        }
        Ok(value)
    }

    pub fn set(&mut self, attribute: hipLaunchAttributeID, value: In<hipLaunchAttributeValue>) -> Result {
        match attribute {
            hipLaunchAttributeAccessPolicyWindow => {
                let window: hipAccessPolicyWindow = value.cast().get()?;
                let valid = (0.0..=1.0).contains(&window.hitRatio) && window.missProp != hipAccessPropertyPersisting;
                ensure!(valid && window.num_bytes == 0, "the device has no such access policy window");
                self.window = window;
            }
            hipLaunchAttributeSynchronizationPolicy => {
                let policy: hipSynchronizationPolicy = value.cast().get()?;
                let known = hipSyncPolicyAuto.0..=hipSyncPolicyBlockingSync.0;
                ensure!(known.contains(&policy.0), "there is no such policy");
                self.policy = policy;
            }
            hipLaunchAttributePriority => {
                let priority = value.cast().get()?;
                ensure!((GREATEST_PRIORITY..=LEAST_PRIORITY).contains(&priority), "there is no such priority");
                self.priority = priority;
            }
            hipLaunchAttributeMemSyncDomainMap => self.domain_map = value.cast().get()?,
            hipLaunchAttributeMemSyncDomain => {
                let domain: hipLaunchMemSyncDomain = value.cast().get()?;
                ensure!(domain.0 <= hipLaunchMemSyncDomainRemote.0, "there is no such domain");
                self.domain = domain;
            }
            _ => return Err(Error::invalid(UNKNOWN)),
        }
        Ok(())
    }
}
