/// The subscribers who must not be written to.
#[derive(Default)]
pub struct Suppressions {
    ids: Vec<u64>,
}

impl Suppressions {
    pub fn load(mut ids: Vec<u64>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        Self { ids }
    }

    pub fn add(&mut self, id: u64) {
        if !self.ids.contains(&id) {
            self.ids.push(id);
        }
    }

    pub fn ids(&self) -> &[u64] {
        &self.ids
    }
}
