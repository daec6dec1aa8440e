"""WhisperLiveKit at its defaults, behind `sat live`'s pipe and events. Its words have no speakers.

python run_whisperlivekit.py CTRANSLATE2_FOLDER PYTORCH_FOLDER
"""

import asyncio
import json
import logging
import os
import sys

from whisperlivekit import AudioProcessor, TranscriptionEngine

EVENTS, sys.stdout = sys.stdout, sys.stderr


def emit(kind, tokens):
    words = [{"text": t.text, "start": float(t.start), "end": float(t.end)} for t in tokens]
    print(json.dumps({"type": kind, "words": words}), file=EVENTS, flush=True)


async def feed(processor):
    while block := await asyncio.to_thread(os.read, 0, 1 << 16):
        await processor.process_audio(block)
    await processor.process_audio(b"")


async def main(encoder, decoder):
    logging.disable(logging.WARNING)
    models = {"encoder_model_path": encoder, "decoder_model_path": decoder}
    engine = TranscriptionEngine(**models, lan="en", pcm_input=True, warmup_file="")
    processor = AudioProcessor(transcription_engine=engine)
    updates = await processor.create_tasks()
    emit("partial", [])  # It is ready.
    feeding, seen = asyncio.create_task(feed(processor)), set()
    async for _ in updates:
        tokens = [t for t in processor.tokens_alignment.all_tokens if not t.is_silence()]
        if new := [t for t in tokens if (t.start, t.end, t.text) not in seen]:
            seen.update((t.start, t.end, t.text) for t in new)
            emit("final", new)
    await feeding


asyncio.run(main(*sys.argv[1:]))
