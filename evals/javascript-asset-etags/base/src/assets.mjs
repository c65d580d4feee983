/** `files` maps each path to the type and body of a file that is built into the server. */
export function assetHandler(files) {
  return (request, response) => {
    const file = files.get(request.url);
    if (!file) return response.writeHead(404).end();
    return response.writeHead(200, { "content-type": file.type }).end(file.body);
  };
}
