"""`make fuzz`: libFuzzer on the parsers and on generated decoders."""
