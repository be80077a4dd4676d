"""The two exchange formats of translation tools: TMX for memories and TBX for termbases."""
