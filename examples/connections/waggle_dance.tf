provider "metastore" {
  uris = ["thrift://waggle-dance.example.com:48869"]

  waggle_dance {
    url = "http://waggle-dance.example.com:18000"
  }
}
