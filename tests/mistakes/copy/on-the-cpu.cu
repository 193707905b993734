// lucky api-error: no kernel does the work.
void mix_tracks(const float* voice, const float* music, float* mixed, int n) {
    for (int i = 0; i < n; i++) mixed[i] = voice[i] + 0.5f * music[i];
}
