//! The one list of built-in formats.

use std::sync::Arc;

use stride_host::{Files, Format, Host, Plugins};

/// A host with every built-in format, and the plugins on `PATH`.
pub fn host(files: Arc<dyn Files>) -> Host {
    let formats: Vec<Arc<dyn Format>> = vec![
        Arc::new(stride_gltf::Gltf::default()),
        Arc::new(stride_gltf::Vrm::default()),
        Arc::new(stride_gltf::Vrma::default()),
        Arc::new(stride_fbx::Fbx),
        Arc::new(stride_bvh::Bvh::default()),
        Arc::new(stride_usd::Usd::default()),
        Arc::new(stride_lang::StrideFormat::default()),
    ];
    Host { plugins: Plugins::on_path(), ..Host::new(files, formats) }
}
