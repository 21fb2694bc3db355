package main

import (
	"context"
	"fmt"
	"net"

	"terraform-provider-metastore/internal/test/testenv"
)

// playgroundPort is the one that metastores usually have.
const playgroundPort = 9083

func playground(ctx context.Context) error {
	listener, err := net.Listen("tcp", testenv.LoopbackAddr(playgroundPort))
	if err != nil {
		return fmt.Errorf("port %d is in use, perhaps by another playground: %w", playgroundPort, err)
	}
	listener.Close()
	fmt.Printf("Starting Hive Metastore %s (the first run downloads it)\n", testenv.SelectedLine())
	server, err := testenv.StartMetastore(ctx, testenv.MetastoreOptions{Port: playgroundPort})
	if err != nil {
		return err
	}
	defer server.Stop()
	fmt.Printf("It is at thrift://localhost:%d, with its files in %s.\nCtrl-C stops it and deletes them.\n", playgroundPort, server.Dir)
	<-ctx.Done()
	return nil
}
