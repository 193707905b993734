//! `kernels/NAME/results.json`: what a lesson's stages did on the simulator, for a machine that cannot build host code.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::course::FORMAT_VERSION;
use super::{Digest, Error, Lesson, manifest_path};

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    /// A digest of the manifest and the stages' sources.
    stamp: String,
    report: T,
}

impl Lesson {
    /// The stored results, if they come from the lesson as it is now.
    pub(crate) fn stored_results<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let (text, stamp) = (self.files.read(&self.results_path())?.unwrap_or_default(), self.stamp()?);
        let stored = serde_json::from_str::<Stored<T>>(&text).ok();
        Ok(stored.filter(|it| it.version == FORMAT_VERSION && it.stamp == stamp).map(|it| it.report))
    }

    /// Stores results, and gives their path.
    pub(crate) fn store_results(&self, report: &impl Serialize) -> Result<String, Error> {
        let (path, stored) = (self.results_path(), Stored { version: FORMAT_VERSION, stamp: self.stamp()?, report });
        let unwritable = |why: serde_json::Error| Error::Write { file: self.files.display(&path), source: why.into() };
        self.files.write(&path, &(serde_json::to_string(&stored).map_err(unwritable)? + "\n"))?;
        Ok(path)
    }

    fn stamp(&self) -> Result<String, Error> {
        let mut digest = Digest::default().bytes(self.files.require(&manifest_path(&self.name))?.as_bytes());
        for stage in self.stages() {
            digest = self.stage_sources(stage)?.parts().fold(digest, Digest::bytes);
        }
        Ok(digest.to_string())
    }

    fn results_path(&self) -> String {
        format!("kernels/{}/results.json", self.name)
    }
}
