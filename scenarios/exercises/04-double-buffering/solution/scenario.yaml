offload: {chunks: 16, buffers: 2}
