"""What it takes to share files, features and networks with Kaldi, without Kaldi."""
