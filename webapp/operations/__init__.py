"""What an operator watches: workers, queues and metrics."""
