"""Who speaks: diarizing, giving words their speakers, and naming them."""
