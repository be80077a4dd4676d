"""What the flows use while they run: shards, pools, child runs, artifacts and run records."""
