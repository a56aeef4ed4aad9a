"""The clusters: their shared configuration, the loopback launcher and the Docker files."""
