"""From reference transcripts to a GGUF: pairs, a LoRA fine-tune, merged weights, export."""
